"""Gradient-boosted trees from XGBoost."""

import json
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

# Prediction does not use these node statistics, and they would reveal the event count of a leaf.
NODE_STATISTICS = ("base_weights", "loss_changes", "sum_hessian")


@dataclass(frozen=True)
class XGBoostPredictor:
    booster: Any
    rounds: int

    def predict_log_odds(self, values: Floats) -> Floats:
        margins = self.booster.inplace_predict(
            values, iteration_range=(0, self.rounds), predict_type="margin", validate_features=False
        )
        return np.asarray(margins, dtype=np.float64)


@dataclass(frozen=True)
class XGBoostLearner(BoostingLearner):
    is_monotone: bool = False

    def get_parameters(self, column_count: int, seed: int) -> dict[str, Any]:
        return {
            "objective": "binary:logistic",
            "learning_rate": self.learning_rate,
            "max_depth": self.depth,
            "colsample_bytree": self.column_fraction,
            "reg_lambda": self.penalty,
            "max_bin": 24,
            "random_state": seed,
            "n_jobs": 1,
        } | ({"monotone_constraints": (1,) * column_count} if self.is_monotone else {})

    def fit(self, values: Floats, labels: Integers, seed: int) -> list[Predictor]:
        import xgboost

        parameters = self.get_parameters(values.shape[1], seed)
        training_data = xgboost.QuantileDMatrix(values, labels, nthread=1, max_bin=parameters["max_bin"])
        booster = xgboost.train(parameters, training_data, self.rounds[-1], verbose_eval=False)
        return [XGBoostPredictor(booster, rounds) for rounds in self.rounds]

    def prune(self, path: list[XGBoostPredictor], values: Floats, person_ids: Integers) -> list[Predictor]:
        booster = _prune_xgboost(path[0].booster, values, person_ids)
        return [replace(predictor, booster=booster) for predictor in path]


def dump_xgboost(predictor: XGBoostPredictor) -> bytes:
    return bytes(predictor.booster[: predictor.rounds].save_raw("json"))


def load_xgboost(model_json: bytes) -> Any:
    import xgboost

    return xgboost.Booster({"nthread": 1}, model_file=bytearray(model_json))


def _prune_xgboost(booster: Any, values: Floats, person_ids: Integers) -> Any:
    import xgboost

    model = json.loads(booster.save_raw("json"))
    trees = model["learner"]["gradient_booster"]["model"]["trees"]
    leaves = transpose_leaves(booster.predict(xgboost.DMatrix(values, nthread=1), pred_leaf=True))
    for tree_index in find_small_leaf_trees(
        leaves, person_ids, [tree["left_children"].count(-1) for tree in trees]
    ):
        tree = trees[tree_index]
        child_pairs = zip(tree["left_children"], tree["right_children"], strict=True)
        children = {index: pair for index, pair in enumerate(child_pairs) if pair[0] >= 0}
        nodes = prune_tree(
            children, dict(enumerate(tree["split_conditions"])), leaves[tree_index], person_ids
        )
        tree.update(_encode_xgboost_tree(tree, nodes))
    for tree in trees:
        tree.update(dict.fromkeys(NODE_STATISTICS, [0.0] * len(tree["parents"])))
    return load_xgboost(json.dumps(model).encode())


def _encode_xgboost_tree(tree: dict[str, Any], nodes: Sequence[Node]) -> dict[str, Any]:
    positions = {node.index: position for position, node in enumerate(nodes)}
    parents = {child.index: positions[node.index] for node in nodes for child in node.children}
    return {
        "tree_param": tree["tree_param"] | {"num_nodes": str(len(nodes))},
        "parents": [parents.get(node.index, tree["parents"][0]) for node in nodes],
        "left_children": [positions[node.children[0].index] if node.children else -1 for node in nodes],
        "right_children": [positions[node.children[1].index] if node.children else -1 for node in nodes],
        "split_conditions": [
            tree["split_conditions"][node.index] if node.children else node.value for node in nodes
        ],
        **{
            name: [tree[name][node.index] if node.children else 0 for node in nodes]
            for name in ("split_indices", "split_type", "default_left")
        },
    }


def make_wide_learner(episode_count: int) -> XGBoostLearner:
    if episode_count < LARGE_EPISODE_COUNT:
        return XGBoostLearner((10, 20, 40, 80), learning_rate=0.1, depth=3, column_fraction=0.15)
    if episode_count < VERY_LARGE_EPISODE_COUNT:
        return XGBoostLearner((20, 40, 80, 140), learning_rate=0.11, depth=3, column_fraction=0.15)
    return XGBoostLearner((40, 80, 160, 280), learning_rate=0.05, depth=4, column_fraction=0.15)


SPEC = LearnerSpec(
    name="xgboost",
    narrow_learner=XGBoostLearner((6, 15, 30, 50), learning_rate=0.2, depth=3),
    make_wide_learner=make_wide_learner,
    stored_types=(
        StoredType(
            "xgboost",
            XGBoostPredictor,
            {"booster": "booster", "rounds": "rounds"},
            {"booster": BytesCodec(dump_xgboost, load_xgboost)},
        ),
    ),
    accepts_missing=True,
    max_features=250,
)
