"""The protocol of a learner. One fit returns a path of candidates, simplest first, so tuning needs no refit.

A learner imports its library inside its methods, because an import costs each worker up to a second.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import numpy as np

from wardcast.ml.arrays import Floats, Integers, sample_rows, to_log_odds
from wardcast.ml.predictors import ConstantPredictor, Predictor
from wardcast.ml.stored_types import StoredType

# Below this episode count, boosting overfits early and a small learning rate has no benefit.
LARGE_EPISODE_COUNT = 3000
# Below this one, learners with twice the capacity and half the learning rate do not improve the ensemble.
VERY_LARGE_EPISODE_COUNT = 20_000
# Pruning counts people in at most this many training rows, which gives a lower bound.
MAX_PRUNING_ROWS = 20_000


class LearnerError(Exception):
    """A learner's fit failed. The message becomes the study's `reason`, and the other studies still run."""


class Learner(Protocol):
    """Implement this as a frozen dataclass of hyperparameters, because a learner is part of cache keys."""

    @property
    def candidates(self) -> list[str]:
        """A description of each hyperparameter value that tuning chooses from, for table `fit_choices`."""

    def fit(self, values: Floats, labels: Integers, seed: int) -> list[Predictor]:
        """Return one predictor per candidate. `values` is rows by columns, and `labels` has both classes."""


@runtime_checkable
class PrunableLearner(Protocol):
    """A learner with trees must implement this too, or a stored leaf could describe a few patients."""

    def prune(self, path: list[Any], values: Floats, person_ids: Integers) -> list[Predictor]:
        """Return `path` without the splits that have fewer than MIN_PEOPLE of `person_ids` on one side."""


@dataclass(frozen=True)
class LearnerSpec:
    """The registry entry of a built-in learner."""

    # The value in the settings `learners` and `design.learner`.
    name: str
    # The learner for one of the paper's feature sets, which have tens of columns.
    narrow_learner: Learner
    # Returns the learner for all features, given the number of training episodes.
    make_wide_learner: Callable[[int], Learner]
    # The predictor classes that this learner adds to the model store's format.
    stored_types: tuple[StoredType, ...] = ()
    # If true, the wide learner gets unscaled values with NaN. Otherwise they are scaled and imputed.
    accepts_missing: bool = False
    # If set, the wide learner gets only this many columns, those with the largest linear effects.
    max_features: int | None = None


def fit_path(learner: Learner, values: Floats, labels: Integers, seed: int) -> list[Predictor]:
    """Fit the candidates of `learner`. With no columns or one class, each one predicts the event rate."""
    if values.shape[1] == 0 or labels.min() == labels.max():
        event_rate = np.clip(labels.mean(), 0.5 / len(labels), 1 - 0.5 / len(labels))
        return [ConstantPredictor(float(to_log_odds(event_rate)))] * len(learner.candidates)
    from scipy.linalg import LinAlgWarning
    from sklearn import config_context
    from sklearn.exceptions import ConvergenceWarning

    # Inputs are already finite, and scikit-learn's check would cost as much as a small fit.
    with warnings.catch_warnings(), config_context(assume_finite=True):
        # The iteration limits are deliberate, and tuning evaluates the result.
        warnings.simplefilter("ignore", ConvergenceWarning)
        # On unscaled columns, the Newton solver falls back to L-BFGS and would warn at every fit.
        warnings.simplefilter("ignore", LinAlgWarning)
        return learner.fit(values, labels, seed)


def fit_pruned_path(
    learner: Learner, values: Floats, labels: Integers, person_ids: Integers, seed: int
) -> list[Predictor]:
    """Fit the candidates of `learner`, and prune them if they are trees."""
    path = fit_path(learner, values, labels, seed)
    if not isinstance(learner, PrunableLearner) or isinstance(path[0], ConstantPredictor):
        return path
    rows = sample_rows(np.arange(len(values)), MAX_PRUNING_ROWS)
    return learner.prune(path, values[rows], person_ids[rows])
