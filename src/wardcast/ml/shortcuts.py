"""Ablation models that measure how much of the ensemble's performance depends on recording practice."""

from dataclasses import replace
from functools import partial

import numpy as np

from wardcast.config import StudySettings
from wardcast.ml import ensemble_specs
from wardcast.ml.arrays import Floats, find_differences, to_risk
from wardcast.ml.base_estimators import FitRequest, fit_base_estimators
from wardcast.ml.cross_validation import FoldFit, fit_folds
from wardcast.ml.ensemble_specs import BaseEstimatorSpec, EnsembleSpec
from wardcast.ml.matrix import MEASURED_GROUPS, Column, Matrix, get_indexes_by_variable
from wardcast.ml.stack import Stack
from wardcast.parallel.pool import Pool

# A refit can learn little from a variable that changes in at most this fraction of each outcome's episodes.
MAX_UNREFITTED_CHANGE = 0.15


def fit_without_pattern(
    matrix: Matrix, ensemble_spec: EnsembleSpec, fits: list[FoldFit], settings: StudySettings, pool: Pool
) -> list[FoldFit]:
    """Refit without counts and timings. Trees get imputed inputs too, as missingness reveals test orders."""
    imputing_estimators = [
        base_estimator
        if base_estimator.preprocessor_config.imputation != "none"
        else replace(
            base_estimator,
            preprocessor_config=replace(
                base_estimator.preprocessor_config, scaling=settings.scaling, imputation="chosen"
            ),
        )
        for base_estimator in ensemble_spec.base_estimators
    ]
    return _refit_changed_estimators(
        matrix,
        matrix.select_columns(lambda column: not column.is_pattern),
        ensemble_spec,
        imputing_estimators,
        fits,
        settings,
        pool,
    )


def fit_ignoring_result_times(
    matrix: Matrix,
    untimed_matrix: Matrix,
    ensemble_spec: EnsembleSpec,
    fits: list[FoldFit],
    settings: StudySettings,
    pool: Pool,
) -> list[FoldFit]:
    """Refit on `untimed_matrix` or, if it differs only slightly, apply each fold's stack to it."""
    if not 0 < _measure_largest_change(matrix, untimed_matrix) <= MAX_UNREFITTED_CHANGE:
        return _refit_changed_estimators(
            matrix, untimed_matrix, ensemble_spec, list(ensemble_spec.base_estimators), fits, settings, pool
        )
    jobs = []
    for fit in fits:
        assert fit.stack is not None
        jobs.append(partial(Stack.predict_risks, fit.stack, untimed_matrix.take(fit.fold.test)))
    return [replace(fit, risks=risks, stack=None) for fit, risks in zip(fits, pool.run(jobs), strict=True)]


def _measure_largest_change(matrix: Matrix, new_matrix: Matrix) -> float:
    """Return the largest fraction of one outcome's episodes in which one variable's features differ.

    It is 1 if the columns differ.
    """
    if matrix.columns != new_matrix.columns:
        return 1
    fractions = [0.0]
    for indexes in get_indexes_by_variable(matrix.columns).values():
        is_changed = find_differences(matrix.values[:, indexes], new_matrix.values[:, indexes]).any(axis=1)
        fractions += [float(is_changed[matrix.labels == label].mean()) for label in (0, 1)]
    return max(fractions)


def fit_pattern_only(
    matrix: Matrix, fits: list[FoldFit], settings: StudySettings, pool: Pool
) -> list[FoldFit]:
    """Fit on whether, when and how often each variable was measured, without the measured values."""
    return fit_folds(
        _make_pattern_matrix(matrix),
        ensemble_specs.make_baseline_spec("pattern"),
        [fit.fold for fit in fits],
        settings,
        pool,
    )


def _make_pattern_matrix(matrix: Matrix) -> Matrix:
    measurements = matrix.select_columns(
        lambda column: column.group in MEASURED_GROUPS and not column.is_pattern
    )
    timing = matrix.select_columns(lambda column: column.is_pattern)
    indexes_by_variable = get_indexes_by_variable(measurements.columns)
    columns = tuple(
        Column(
            name,
            "is_measured",
            measurements.columns[indexes[0]].group,
            is_level=True,
            is_zero_when_absent=True,
        )
        for name, indexes in indexes_by_variable.items()
    )
    is_measured = [
        ~np.isnan(measurements.values[:, indexes]).all(axis=1) for indexes in indexes_by_variable.values()
    ]
    return matrix.with_features(np.column_stack([timing.values, *is_measured]), timing.columns + columns)


def _refit_changed_estimators(
    original_matrix: Matrix,
    ablated_matrix: Matrix,
    ensemble_spec: EnsembleSpec,
    base_estimators: list[BaseEstimatorSpec],
    fits: list[FoldFit],
    settings: StudySettings,
    pool: Pool,
) -> list[FoldFit]:
    """Refit the base estimators whose inputs change. Each fold reuses its tuning, so only inputs differ."""
    is_input_equal = {
        config: _are_features_equal(
            original_matrix.select_columns(config.includes_column),
            ablated_matrix.select_columns(config.includes_column),
        )
        for config in {base_estimator.preprocessor_config for base_estimator in ensemble_spec.base_estimators}
    }
    is_changed = np.array(
        [
            new_spec != old_spec or not is_input_equal[old_spec.preprocessor_config]
            for old_spec, new_spec in zip(ensemble_spec.base_estimators, base_estimators, strict=True)
        ]
    )
    refit_indexes = [
        np.flatnonzero(is_changed & (fit.tuning.combiner.ablation_importance > 0)) for fit in fits
    ]
    requests = [
        (FitRequest(fit.fold.train, fit.fold.test), tuple(base_estimators[index] for index in indexes))
        for fit, indexes in zip(fits, refit_indexes, strict=True)
    ]
    base_fits = fit_base_estimators(ablated_matrix, requests, settings.seed, pool)

    inputs = [fit.base_log_odds.copy() for fit in fits]
    for fit, base_log_odds, indexes, (request, refit_specs) in zip(
        fits, inputs, refit_indexes, requests, strict=True
    ):
        for index, base_fit in zip(indexes, base_fits.get_fits(request.train, refit_specs), strict=True):
            base_log_odds[:, index] = base_fit.get_log_odds(request.predict)[
                fit.tuning.candidate_indexes[index]
            ]
    log_odds: list[Floats] = pool.run(
        [
            partial(fit.tuning.combiner.predict_log_odds, values)
            for fit, values in zip(fits, inputs, strict=True)
        ]
    )
    return [
        replace(fit, base_log_odds=base_log_odds, risks=to_risk(fold_log_odds), stack=None)
        for fit, base_log_odds, fold_log_odds in zip(fits, inputs, log_odds, strict=True)
    ]


def _are_features_equal(left: Matrix, right: Matrix) -> bool:
    return left.columns == right.columns and all(
        np.array_equal(left_block.values, right_block.values, equal_nan=True)
        for left_block, right_block in zip(left.iter_blocks(), right.iter_blocks(), strict=True)
    )
