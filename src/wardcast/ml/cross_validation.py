"""Nested cross-validation of an EnsembleSpec on a list of folds."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from wardcast.config import StudySettings
from wardcast.ml.arrays import Floats, Integers, to_risk
from wardcast.ml.base_estimators import BaseEstimatorFit, BaseEstimatorFits, FitRequest, fit_base_estimators
from wardcast.ml.ensemble_specs import EnsembleSpec
from wardcast.ml.final_estimator import Tuning, select_best_candidates, tune_ensemble
from wardcast.ml.matrix import Matrix
from wardcast.ml.preprocessing import Preprocessor
from wardcast.ml.splits import NEVER_VALIDATED, Fold, limit_inner_folds
from wardcast.ml.stack import Branch, FittedEstimator, Stack
from wardcast.parallel.pool import Pool


@dataclass(frozen=True, eq=False)
class FoldFit:
    fold: Fold
    tuning: Tuning
    # Shape (test rows, base estimators).
    base_log_odds: Floats
    risks: Floats
    # The (step, choice) pairs of each base estimator's preprocessor.
    notes: list[list[tuple[str, str]]]
    stack: Stack | None


def fit_folds(
    matrix: Matrix,
    ensemble_spec: EnsembleSpec,
    folds: list[Fold],
    settings: StudySettings,
    pool: Pool,
    retained_splits: tuple[str, ...] = (),
) -> list[FoldFit]:
    """Fit and test each of `folds`. Stacks are large, so only folds in `retained_splits` retain theirs."""
    event_count = ensemble_spec.max_tuning_events
    tuning_folds = [
        limit_inner_folds(fold, matrix.labels, event_count) if event_count else fold for fold in folds
    ]
    requests = [FitRequest(fold.train, fold.test, fold.split in retained_splits) for fold in folds]
    requests += [
        FitRequest(train, validation) for fold in tuning_folds for train, validation in fold.get_inner_folds()
    ]
    base_fits = fit_base_estimators(
        matrix, [(request, ensemble_spec.base_estimators) for request in requests], settings.seed, pool
    )

    jobs, fold_outputs = [], []
    for fold in tuning_folds:
        fits = base_fits.get_fits(fold.train, ensemble_spec.base_estimators)
        is_validated = fold.inner_fold_ids != NEVER_VALIDATED
        tuning_rows = fold.train[is_validated]
        labels = matrix.labels[tuning_rows]
        candidate_indexes, out_of_fold = select_best_candidates(
            _iter_out_of_fold_log_odds(base_fits, ensemble_spec, fold, tuning_rows), labels
        )
        test_log_odds = np.column_stack(
            [fit.get_log_odds(fold.test)[index] for fit, index in zip(fits, candidate_indexes, strict=True)]
        )
        person_ids = matrix.person_ids[tuning_rows]
        jobs.append(
            partial(
                _tune_and_predict,
                ensemble_spec,
                candidate_indexes,
                out_of_fold,
                labels,
                person_ids,
                fold.inner_fold_ids[is_validated],
                test_log_odds,
                settings,
            )
        )
        fold_outputs.append((fits, test_log_odds))

    results = []
    for fold, (fits, test_log_odds), (tuning, risks) in zip(folds, fold_outputs, pool.run(jobs), strict=True):
        stack = _build_stack(ensemble_spec, fits, tuning) if fold.split in retained_splits else None
        results.append(FoldFit(fold, tuning, test_log_odds, risks, [fit.notes for fit in fits], stack))
    return results


def _iter_out_of_fold_log_odds(
    base_fits: BaseEstimatorFits, ensemble_spec: EnsembleSpec, fold: Fold, tuning_rows: Integers
) -> Iterator[Floats]:
    """Yield each base estimator's out-of-fold log odds for `tuning_rows`, with shape (candidates, rows)."""
    inner_fits = [
        (
            base_fits.get_fits(train, ensemble_spec.base_estimators),
            validation,
            np.searchsorted(tuning_rows, validation),
        )
        for train, validation in fold.get_inner_folds()
    ]
    for estimator_index, base_estimator in enumerate(ensemble_spec.base_estimators):
        log_odds = np.empty((len(base_estimator.learner.candidates), len(tuning_rows)))
        for fits, validation, indexes in inner_fits:
            log_odds[:, indexes] = fits[estimator_index].get_log_odds(validation)
        yield log_odds


def _tune_and_predict(
    ensemble_spec: EnsembleSpec,
    candidate_indexes: list[int],
    out_of_fold: Floats,
    labels: Integers,
    person_ids: Integers,
    inner_fold_ids: Integers,
    test_log_odds: Floats,
    settings: StudySettings,
) -> tuple[Tuning, Floats]:
    tuning = tune_ensemble(
        ensemble_spec,
        candidate_indexes,
        out_of_fold,
        labels,
        person_ids,
        inner_fold_ids,
        settings.threshold,
        settings.seed,
    )
    risks = to_risk(tuning.combiner.predict_log_odds(test_log_odds)) if len(test_log_odds) else np.empty(0)
    return tuning, risks


def _build_stack(ensemble_spec: EnsembleSpec, fits: list[BaseEstimatorFit], tuning: Tuning) -> Stack:
    branches: dict[Preprocessor, list[FittedEstimator]] = {}
    for index in np.flatnonzero(tuning.combiner.ablation_importance).tolist():
        fit = fits[index]
        assert fit.preprocessor is not None
        base_estimator = FittedEstimator(
            ensemble_spec.base_estimators[index].name, index, fit.path[tuning.candidate_indexes[index]]
        )
        branches.setdefault(fit.preprocessor, []).append(base_estimator)
    fitted_branches = tuple(
        Branch(preprocessor, tuple(base_estimators)) for preprocessor, base_estimators in branches.items()
    )
    return Stack(fitted_branches, tuning.combiner, tuning.threshold)
