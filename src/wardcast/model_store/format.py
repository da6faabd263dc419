"""The field map of format 1. Its keys are in stored files, so a rename in the code must not change them."""

from collections.abc import Mapping
from typing import Any

from wardcast.ml.adaptive_weights import AdaptiveWeights
from wardcast.ml.final_estimator import Combiner
from wardcast.ml.imputation import Imputer
from wardcast.ml.learners.registry import LEARNERS
from wardcast.ml.matrix import Column
from wardcast.ml.predictors import ConstantPredictor, LinearPredictor
from wardcast.ml.preprocessing import Preprocessor
from wardcast.ml.scaling import LinearScaler, RankScaler
from wardcast.ml.stack import Branch, FittedEstimator, Stack
from wardcast.ml.stored_types import StoredType
from wardcast.model_store.reference import Distribution, Reference


def _get_column_defaults(content: Mapping[str, Any]) -> dict[str, bool]:
    """Format 1 derives these keys from the aggregate's name, and stores them only where they differ."""
    is_level = content["aggregate"].startswith("is_")
    is_count = content["aggregate"].endswith("count") and not is_level
    return {
        "is_level": is_level,
        "is_zero_when_absent": is_level or is_count,
        "is_timing": is_count or content["aggregate"].startswith("hours_"),
    }


STORED_TYPES = (
    StoredType("stack", Stack, {"branches": "branches", "combiner": "combiner", "threshold": "threshold"}),
    StoredType("branch", Branch, {"preparer": "preprocessor", "members": "base_estimators"}),
    StoredType("member", FittedEstimator, {"name": "name", "place": "index", "predictor": "predictor"}),
    StoredType(
        "combiner",
        Combiner,
        {"blend": "blend", "calibration": "calibration", "reliance": "ablation_importance"},
    ),
    StoredType(
        "preparer",
        Preprocessor,
        {"columns": "columns", "scaler": "scaler", "imputer": "imputer", "emphasis": "adaptive_weights"},
    ),
    StoredType(
        "column",
        Column,
        {
            "variable": "variable",
            "aggregate": "aggregate",
            "group": "group",
            "is_saps2": "is_saps2",
            "is_level": "is_level",
            "is_zero_when_absent": "is_zero_when_absent",
            "is_timing": "is_timing",
        },
        get_defaults=_get_column_defaults,
    ),
    StoredType("linear_scaler", LinearScaler, {"offset": "offset", "unit": "scale"}),
    StoredType("rank_scaler", RankScaler, {"knots": "knots", "scores": "scores"}),
    StoredType("imputer", Imputer, {"fill": "fill_values", "weights": "weights", "errors": "errors"}),
    StoredType(
        "emphasis",
        AdaptiveWeights,
        {"places": "indexes", "is_folded": "is_folded", "centre": "center", "scale": "scale"},
    ),
    StoredType("constant", ConstantPredictor, {"value": "value"}),
    StoredType("linear", LinearPredictor, {"weights": "weights", "intercept": "intercept"}),
    StoredType(
        "reference",
        Reference,
        {
            "watched": "monitored_columns",
            "distributions": "distributions",
            "risks": "risks",
            "most_surprise": "max_negative_log_likelihood",
            "inputs": "inputs",
            "typical_values": "typical_values",
        },
    ),
    StoredType(
        "distribution",
        Distribution,
        {
            "edges": "edges",
            "counts": "counts",
            "missing_share": "missing_fraction",
            "mean": "mean",
            "sd": "sd",
            "low": "low",
            "high": "high",
        },
    ),
    *(stored_type for learner in LEARNERS.values() for stored_type in learner.stored_types),
)
