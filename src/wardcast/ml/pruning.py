"""Removes from boosted trees every split that has fewer than MIN_PEOPLE people on one side.

The libraries' own limits on leaf size count rows or Hessians, and cannot count people.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from wardcast.disclosure import MIN_PEOPLE, has_enough_people
from wardcast.ml.arrays import Integers


@dataclass(frozen=True)
class Node:
    # The index in the library's arrays. LightGBM's leaf i is ~i.
    index: int
    person_ids: frozenset[int]
    children: tuple[Node, ...] = ()
    value: float = 0


def prune_tree(
    children: dict[int, tuple[int, int]],
    leaf_values: dict[int, float],
    leaves: Integers,
    person_ids: Integers,
) -> list[Node]:
    """Return the remaining nodes in breadth-first order. `leaves` has each row's leaf, and the root is 0."""

    def prune_node(index: int) -> Node:
        if index not in children:
            return Node(index, frozenset(person_ids[leaves == index].tolist()), value=leaf_values[index])
        child_nodes = tuple(map(prune_node, children[index]))
        node_person_ids = child_nodes[0].person_ids | child_nodes[1].person_ids
        large_nodes = [node for node in child_nodes if has_enough_people(len(node.person_ids))]
        if len(large_nodes) == 2:
            return Node(index, node_person_ids, child_nodes)
        if large_nodes:
            return large_nodes[0]
        # Both are leaves, since a remaining split has enough people.
        weights = [len(node.person_ids) or 1 for node in child_nodes]
        return Node(
            index,
            node_person_ids,
            value=float(np.average([node.value for node in child_nodes], weights=weights)),
        )

    nodes = [prune_node(0)]
    for node in nodes:
        nodes.extend(node.children)
    return nodes


def transpose_leaves(leaves: Any) -> Integers:
    """Return a library's leaf indexes with shape (trees, rows)."""
    return np.ascontiguousarray(leaves.reshape(len(leaves), -1).T, np.int16)


def find_small_leaf_trees(leaves: Integers, person_ids: Integers, leaf_counts: list[int]) -> list[int]:
    """Return the indexes of the trees that may need pruning.

    These have a leaf with fewer than MIN_PEOPLE rows, counting only the first row of each person.
    """
    first_leaves = leaves[:, np.unique(person_ids, return_index=True)[1]]
    return [
        tree_index
        for tree_index, (tree_leaves, leaf_count) in enumerate(zip(first_leaves, leaf_counts, strict=True))
        if np.count_nonzero(np.bincount(tree_leaves) >= MIN_PEOPLE) < leaf_count
    ]
