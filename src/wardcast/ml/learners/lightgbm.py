"""Gradient-boosted trees from LightGBM."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from wardcast.ml.arrays import Floats, Integers
from wardcast.ml.learners.base import LARGE_EPISODE_COUNT, VERY_LARGE_EPISODE_COUNT, LearnerSpec
from wardcast.ml.learners.boosting import BoostingLearner
from wardcast.ml.predictors import Predictor
from wardcast.ml.pruning import Node, find_small_leaf_trees, prune_tree, transpose_leaves
from wardcast.ml.stored_types import BytesCodec, StoredType

TREE_FIELD_PATTERN = re.compile(
    r"(?m)^(num_leaves|num_cat|leaf_value|left_child|right_child|split_feature|threshold|decision_type)=(.*)"
)


@dataclass(frozen=True)
class LightGBMPredictor:
    booster: Any
    rounds: int

    def predict_log_odds(self, values: Floats) -> Floats:
        return np.asarray(
            self.booster.predict(values, num_iteration=self.rounds, raw_score=True, num_threads=1)
        )


@dataclass(frozen=True)
class LightGBMLearner(BoostingLearner):
    leaf_size: int = 20

    def get_parameters(self, seed: int) -> dict[str, Any]:
        return {
            "objective": "binary",
            "learning_rate": self.learning_rate,
            "num_leaves": 2**self.depth,
            "colsample_bytree": self.column_fraction,
            "reg_lambda": self.penalty,
            "extra_trees": True,
            "max_bin": 31,
            # Bin edges are computed from a copy of this many rows. The default triples the matrix's memory.
            "bin_construct_sample_cnt": 20_000,
            "min_child_samples": self.leaf_size,
            "feature_fraction_bynode": 0.7,
            "force_col_wise": True,
            "deterministic": True,
            "random_state": seed,
            "n_jobs": 1,
            "verbose": -1,
        }

    def fit(self, values: Floats, labels: Integers, seed: int) -> list[Predictor]:
        import lightgbm

        booster = lightgbm.train(self.get_parameters(seed), lightgbm.Dataset(values, labels), self.rounds[-1])
        return [LightGBMPredictor(booster, rounds) for rounds in self.rounds]

    def prune(self, path: list[LightGBMPredictor], values: Floats, person_ids: Integers) -> list[Predictor]:
        booster = _prune_lightgbm(path[0].booster, values, person_ids)
        return [replace(predictor, booster=booster) for predictor in path]


def dump_lightgbm(predictor: LightGBMPredictor) -> bytes:
    text = predictor.booster.model_to_string(num_iteration=predictor.rounds)
    # feature_infos holds each feature's minimum and maximum: patient values that prediction does not use.
    redacted = "feature_infos=" + " ".join(["none"] * predictor.booster.num_feature())
    return re.sub("^feature_infos=.*$", redacted, text, flags=re.MULTILINE).encode()


def load_lightgbm(model_text: bytes) -> Any:
    import lightgbm

    return lightgbm.Booster(model_str=model_text.decode())


def _prune_lightgbm(booster: Any, values: Floats, person_ids: Integers) -> Any:
    header, *blocks = re.split(r"(?m)^Tree=\d+\n", booster.model_to_string().partition("end of trees")[0])
    trees = [dict(TREE_FIELD_PATTERN.findall(block)) for block in blocks]
    leaves = transpose_leaves(booster.predict(values, pred_leaf=True, num_threads=1))
    for tree_index in find_small_leaf_trees(leaves, person_ids, [int(tree["num_leaves"]) for tree in trees]):
        tree = {name: text.split() for name, text in trees[tree_index].items()}
        child_pairs = zip(map(int, tree["left_child"]), map(int, tree["right_child"]), strict=True)
        leaf_values = {~index: float(value) for index, value in enumerate(tree["leaf_value"])}
        if children := dict(enumerate(child_pairs)):
            nodes = prune_tree(children, leaf_values, ~leaves[tree_index], person_ids)
            for name, items in _encode_lightgbm_tree(tree, nodes).items():
                trees[tree_index][name] = " ".join(map(str, items))
    lines = [re.sub(r"(?m)^tree_sizes=.*\n", "", header)]
    for tree_index, fields in enumerate(trees):
        lines += [f"Tree={tree_index}", *(f"{name}={text}" for name, text in fields.items()), ""]
    return load_lightgbm("\n".join([*lines, "end of trees\n"]).encode())


def _encode_lightgbm_tree(tree: dict[str, list[str]], nodes: Sequence[Node]) -> dict[str, Sequence[Any]]:
    splits, leaves = [node for node in nodes if node.children], [node for node in nodes if not node.children]
    positions = {node.index: position for position, node in enumerate(splits)}
    positions |= {node.index: ~position for position, node in enumerate(leaves)}
    return {
        "num_leaves": [len(leaves)],
        "leaf_value": [node.value for node in leaves],
        "left_child": [positions[node.children[0].index] for node in splits],
        "right_child": [positions[node.children[1].index] for node in splits],
        **{
            name: [tree[name][node.index] for node in splits]
            for name in ("split_feature", "threshold", "decision_type")
        },
    }


def make_wide_learner(episode_count: int) -> LightGBMLearner:
    if episode_count < LARGE_EPISODE_COUNT:
        return LightGBMLearner(
            (10, 20, 40, 80), learning_rate=0.1, depth=4, column_fraction=0.2, leaf_size=10
        )
    if episode_count < VERY_LARGE_EPISODE_COUNT:
        return LightGBMLearner((50, 100, 200, 300), learning_rate=0.06, depth=4, column_fraction=0.12)
    return LightGBMLearner((100, 200, 400, 750), learning_rate=0.025, depth=4, column_fraction=0.2)


SPEC = LearnerSpec(
    name="lightgbm",
    narrow_learner=LightGBMLearner((6, 15, 30, 60), learning_rate=0.25, depth=3),
    make_wide_learner=make_wide_learner,
    stored_types=(
        StoredType(
            "lightgbm",
            LightGBMPredictor,
            {"booster": "booster", "rounds": "rounds"},
            {"booster": BytesCodec(dump_lightgbm, load_lightgbm)},
        ),
    ),
    accepts_missing=True,
)
