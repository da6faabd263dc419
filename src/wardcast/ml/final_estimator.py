"""Fits the candidate selection, blend, calibration and thresholds on out-of-fold base predictions."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from wardcast.config import ThresholdRule
from wardcast.ml.arrays import Floats, Integers, compute_log_loss, compute_losses, to_risk
from wardcast.ml.blending import fit_calibration
from wardcast.ml.ensemble_specs import EnsembleSpec
from wardcast.ml.learners.base import Learner, fit_pruned_path
from wardcast.ml.predictors import LinearPredictor, Predictor
from wardcast.ml.thresholds import choose_threshold


@dataclass(frozen=True, eq=False)
class Combiner:
    """Maps the base estimators' log odds, one column each, to the ensemble's calibrated log odds."""

    blend: Predictor
    calibration: LinearPredictor
    # Each base estimator's fraction of the total ablation effect. One with 0 is skipped in prediction.
    ablation_importance: Floats

    def predict_log_odds(self, base_log_odds: Floats) -> Floats:
        masked_log_odds = np.where(self.ablation_importance > 0, base_log_odds, 0)
        return self.calibration.predict_log_odds(self.blend.predict_log_odds(masked_log_odds)[:, None])


@dataclass(frozen=True, eq=False)
class Tuning:
    # The index of the best candidate of each base estimator.
    candidate_indexes: list[int]
    base_thresholds: list[float]
    combiner: Combiner
    threshold: float
    # The name of the selected final estimator and the description of its candidate.
    final_estimator: tuple[str, str] | None


@dataclass(frozen=True, eq=False)
class _Candidate:
    """One candidate final estimator, cross-validated over the inner folds and then calibrated."""

    name: str
    learner: Learner
    index: int
    calibration: LinearPredictor
    log_odds: Floats
    losses: Floats


def select_best_candidates(out_of_fold: Iterable[Floats], labels: Integers) -> tuple[list[int], Floats]:
    """Return the index of each base estimator's best candidate, and the log odds of those candidates.

    Each item of `out_of_fold` has shape (candidates, rows). The result has shape (rows, base estimators).
    """
    candidate_indexes, columns = [], []
    for candidates in out_of_fold:
        candidate_indexes.append(int(np.argmin(compute_log_loss(candidates, labels))))
        columns.append(candidates[candidate_indexes[-1]].copy())
    return candidate_indexes, np.column_stack(columns)


def tune_ensemble(
    ensemble_spec: EnsembleSpec,
    candidate_indexes: list[int],
    base_log_odds: Floats,
    labels: Integers,
    person_ids: Integers,
    inner_fold_ids: Integers,
    rule: ThresholdRule | None,
    seed: int,
) -> Tuning:
    """Select and fit the final estimator and thresholds. Pass only the training rows of one fold."""
    thresholds = [choose_threshold(rule, to_risk(column), labels) for column in base_log_odds.T]
    if not ensemble_spec.final_estimators:
        identity = LinearPredictor(np.ones(1), 0.0)
        return Tuning(
            candidate_indexes, thresholds, Combiner(identity, identity, np.ones(1)), thresholds[0], None
        )

    selected, *alternatives = (
        _select_final_candidate(name, learner, base_log_odds, labels, person_ids, inner_fold_ids, seed)
        for name, learner in ensemble_spec.final_estimators
    )
    for alternative in alternatives:
        loss_reductions = selected.losses - alternative.losses
        # One-standard-error rule: a smaller improvement is more likely noise than signal.
        if loss_reductions.mean() > loss_reductions.std() / np.sqrt(len(loss_reductions)):
            selected = alternative
    blend = fit_pruned_path(selected.learner, base_log_odds, labels, person_ids, seed)[selected.index]
    combiner = Combiner(blend, selected.calibration, _compute_ablation_importance(blend, base_log_odds))
    description = selected.name, selected.learner.candidates[selected.index]
    return Tuning(
        candidate_indexes,
        thresholds,
        combiner,
        choose_threshold(rule, to_risk(selected.log_odds), labels),
        description,
    )


def _select_final_candidate(
    name: str,
    learner: Learner,
    values: Floats,
    labels: Integers,
    person_ids: Integers,
    inner_fold_ids: Integers,
    seed: int,
) -> _Candidate:
    results = []
    for index, raw_log_odds in enumerate(
        _predict_out_of_fold(learner, values, labels, person_ids, inner_fold_ids, seed)
    ):
        calibration = fit_calibration(raw_log_odds, labels)
        log_odds = calibration.predict_log_odds(raw_log_odds[:, None])
        results.append(
            _Candidate(name, learner, index, calibration, log_odds, compute_losses(log_odds, labels))
        )
    return min(results, key=lambda result: float(result.losses.mean()))


def _predict_out_of_fold(
    learner: Learner,
    values: Floats,
    labels: Integers,
    person_ids: Integers,
    inner_fold_ids: Integers,
    seed: int,
) -> Floats:
    log_odds = np.empty((len(learner.candidates), len(values)))
    for fold_id in np.unique(inner_fold_ids):
        is_validation = inner_fold_ids == fold_id
        path = fit_pruned_path(
            learner, values[~is_validation], labels[~is_validation], person_ids[~is_validation], seed
        )
        log_odds[:, is_validation] = [candidate.predict_log_odds(values[is_validation]) for candidate in path]
    return log_odds


def _compute_ablation_importance(blend: Predictor, base_log_odds: Floats) -> Floats:
    """Return the mean absolute change in `blend` with each column fixed at its mean, scaled to sum to 1."""
    sample = base_log_odds[:: max(len(base_log_odds) // 1000, 1)]
    log_odds, effects = blend.predict_log_odds(sample), np.zeros(sample.shape[1])
    for index in range(len(effects)):
        ablated = sample.copy()
        ablated[:, index] = sample[:, index].mean()
        effects[index] = np.abs(blend.predict_log_odds(ablated) - log_odds).mean()
    effects[effects < 1e-9] = 0
    return effects / (effects.sum() or 1)
