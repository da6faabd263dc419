"""Evaluates a supplied score unchanged and, under a separate model name, after logistic recalibration."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from wardcast.config import StudySettings, ThresholdRule
from wardcast.ml import ensemble_specs
from wardcast.ml.arrays import Floats, Integers, to_log_odds
from wardcast.ml.cross_validation import fit_folds
from wardcast.ml.matrix import Column, Matrix
from wardcast.ml.splits import Fold, check_min_samples
from wardcast.ml.thresholds import choose_threshold
from wardcast.parallel.pool import Pool

RECALIBRATED_SUFFIX = "_recalibrated"


@dataclass(frozen=True, eq=False)
class SuppliedScore:
    name: str
    # One per episode, and NaN where none was supplied.
    values: Floats
    # Whether the values are probabilities of the outcome. Otherwise they only rank episodes.
    is_risk: bool


@dataclass(frozen=True, eq=False)
class ScorePrediction:
    """One model's values for the test rows of `fold`, which are only those that have the score."""

    model: str
    fold: Fold
    values: Floats
    is_risk: bool
    # None if the training rows that have the score do not include both outcomes.
    threshold: float | None


def evaluate_score(
    score: SuppliedScore, matrix: Matrix, folds: list[Fold], settings: StudySettings, pool: Pool
) -> Iterator[ScorePrediction]:
    is_known = ~np.isnan(score.values)
    folds = [
        replace(
            fold,
            train=fold.train[is_known[fold.train]],
            inner_fold_ids=fold.inner_fold_ids[is_known[fold.train]],
            test=fold.test[is_known[fold.test]],
        )
        for fold in folds
        if is_known[fold.test].any()
    ]
    for fold in folds:
        threshold = _choose_score_threshold(score, matrix.labels, fold.train, settings.threshold)
        yield ScorePrediction(score.name, fold, score.values[fold.test], score.is_risk, threshold)

    # A split is recalibrated in every fold or in none, so that both models have the same episodes.
    small_splits = {fold.split for fold in folds if check_min_samples(matrix, fold.train, settings.folds)}
    inputs = to_score_matrix(matrix, to_log_odds(score.values) if score.is_risk else score.values)
    fitted_folds = [fold for fold in folds if fold.split not in small_splits]
    for fit in fit_folds(inputs, ensemble_specs.make_baseline_spec("score"), fitted_folds, settings, pool):
        yield ScorePrediction(
            score.name + RECALIBRATED_SUFFIX, fit.fold, fit.risks, True, fit.tuning.threshold
        )


def to_score_matrix(matrix: Matrix, values: Floats) -> Matrix:
    """Return the episodes of `matrix` with `values` as their only column."""
    return matrix.with_features(values[:, None], (Column("score", "value", "context"),))


def _choose_score_threshold(
    score: SuppliedScore, labels: Integers, train: Integers, rule: ThresholdRule | None
) -> float | None:
    if rule and rule.risk is not None and score.is_risk:
        return rule.risk
    if len(np.unique(labels[train])) < 2:
        return None
    # A risk threshold has no meaning on the scale of a score, so the default rule replaces it.
    return choose_threshold(None if rule and rule.risk else rule, score.values[train], labels[train])
