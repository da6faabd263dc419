"""Selects and rescales correlated features for learners that apply one penalty to every input."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from wardcast.ml.arrays import Floats, Integers, Mask
from wardcast.ml.learners.base import fit_path
from wardcast.ml.learners.logistic import LogisticLearner
from wardcast.ml.matrix import Column
from wardcast.ml.predictors import LinearPredictor

INITIAL_ESTIMATOR = LogisticLearner((4000,))
MAX_INPUTS = 500
# This fraction of the mean effect is added to every effect, so that no input's scale is zero.
EFFECT_FLOOR = 0.2


@dataclass(frozen=True, eq=False)
class AdaptiveWeights:
    """Each output is a normal score or, if `is_folded`, its absolute value, which models U-shaped risk."""

    indexes: Integers
    is_folded: Mask
    center: Floats
    scale: Floats

    def transform(self, scores: Floats) -> Floats:
        inputs = scores.take(self.indexes, axis=1)
        return (np.where(self.is_folded, np.abs(inputs), inputs) - self.center) * self.scale


def fit_adaptive_weights(scores: Floats, effects: Floats) -> AdaptiveWeights:
    """Fit adaptive ridge weights: an input with a larger initial effect is scaled up, so penalized less."""
    column_count = scores.shape[1]
    selected = np.sort(np.argsort(-effects, kind="stable")[:MAX_INPUTS])
    center = np.concatenate([scores.mean(axis=0), np.abs(scores).mean(axis=0)])
    scale = _normalize_rms(effects + EFFECT_FLOOR * effects.mean())
    return AdaptiveWeights(
        selected % column_count, selected >= column_count, center[selected], scale[selected]
    )


def estimate_effects(scores: Floats, columns: tuple[Column, ...], labels: Integers) -> Floats:
    """Return the absolute ridge coefficients of the columns of `scores`, then those of `abs(scores)`."""
    inputs = np.hstack([scores, np.abs(scores)])
    # Each variable gets the same total weight, whatever its number of columns.
    column_counts = Counter(column.variable for column in columns)
    weights = _normalize_rms(np.tile([column_counts[column.variable] ** -0.5 for column in columns], 2))
    inputs -= inputs.mean(axis=0)
    inputs *= weights
    [initial_estimator] = fit_path(INITIAL_ESTIMATOR, inputs, labels, seed=0)
    if isinstance(initial_estimator, LinearPredictor) and initial_estimator.weights.any():
        return np.abs(initial_estimator.weights * weights)
    return weights


def _normalize_rms(scale: Floats) -> Floats:
    return np.asarray(scale / np.sqrt(np.square(scale).mean()), dtype=np.float32)
