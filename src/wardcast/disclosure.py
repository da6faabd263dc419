"""The minimum count, for disclosure and for statistical checks. It counts distinct people, never rows.

macros/evaluation/disclosure.sql defines the same minimum for SQL.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

MIN_PEOPLE = 11
SUPPRESSED: Final = "hidden"


def count_people(person_ids: NDArray[Any]) -> int:
    return len(np.unique(person_ids, sorted=False))


def has_enough_people(*person_counts: float) -> bool:
    return min(person_counts) >= MIN_PEOPLE


def find_extremes(values: NDArray[Any], person_ids: NDArray[Any]) -> list[NDArray[Any]]:
    """Return the MIN_PEOPLE lowest per-person minima of `values`, and the highest per-person maxima.

    Both arrays start with the most extreme value. `values` must have no NaN.
    """
    order = np.argsort(values, kind="stable")
    return [
        values[rows[np.sort(np.unique(person_ids[rows], return_index=True)[1])[:MIN_PEOPLE]]]
        for rows in (order, order[::-1])
    ]


def bound_union_size(person_counts: Sequence[int], repeat_count: int) -> int:
    """Return a lower bound on the distinct people in the union of some partitions of the episodes.

    `person_counts` has one item per partition in the union. `repeat_count` is the sum of the person counts of
    all partitions, minus the number of distinct people in all of them.
    """
    return max([0, *person_counts, sum(person_counts) - repeat_count])


@dataclass(frozen=True)
class Policy:
    """The small-count suppression and rounding rules of a report. A count of zero is never suppressed."""

    min_people: int
    rounding_base: int

    def is_small(self, *person_counts: float) -> bool:
        return any(0 < abs(count) < self.min_people for count in person_counts)

    def has_small_class(self, row: Mapping[str, Any]) -> bool:
        return self.is_small(row["event_people"], row["non_event_people"])

    def round_count(self, count: int, person_count: int | None = None) -> int | str:
        """Round a count that overlaps too many others to be protected by complementary suppression."""
        if self.is_small(count, person_count or 0):
            return SUPPRESSED
        return (count + self.rounding_base // 2) // self.rounding_base * self.rounding_base

    def select_suppressed(
        self, partitions: Mapping[str, Sequence[int]], totals: Sequence[int], suppressed: Iterable[str] = ()
    ) -> set[str]:
        """Return the partitions with a small count, plus the smallest others until their union has none.

        `partitions` maps the name of each partition of the episodes to its person count in each table cell.
        `totals` has the distinct people of each cell. It is assumed to be published, so a single suppressed
        partition is recoverable by subtraction. The result includes the names in `suppressed`.
        """
        repeat_counts = [
            sum(counts[index] for counts in partitions.values()) - total for index, total in enumerate(totals)
        ]
        selected = {*suppressed, *(name for name, counts in partitions.items() if self.is_small(*counts))}
        for name in sorted(partitions, key=lambda name: (sum(partitions[name]), name)):
            union_sizes = [
                bound_union_size(
                    [partitions[selected_name][index] for selected_name in selected], repeat_count
                )
                for index, repeat_count in enumerate(repeat_counts)
            ]
            if not self.is_small(*union_sizes):
                break
            selected.add(name)
        return selected


SHAREABLE = Policy(MIN_PEOPLE, rounding_base=20)
INTERNAL = Policy(min_people=1, rounding_base=1)
