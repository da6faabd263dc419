"""Fits base estimators. Folds with the same training rows share one fit."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from wardcast.ml.arrays import Floats, Integers
from wardcast.ml.ensemble_specs import BaseEstimatorSpec
from wardcast.ml.learners.base import fit_pruned_path
from wardcast.ml.matrix import Matrix
from wardcast.ml.predictors import Predictor
from wardcast.ml.preprocessing import Preprocessor, PreprocessorConfig, PreprocessorFitter, find_outliers
from wardcast.parallel.pool import Pool


@dataclass(frozen=True, eq=False)
class FitRequest:
    train: Integers
    predict: Integers
    retains_models: bool = False


@dataclass(frozen=True, eq=False)
class BaseEstimatorFit:
    """Every candidate of one base estimator, fitted on one set of rows."""

    predicted_rows: Integers
    log_odds: Floats
    # The (step, choice) pairs that describe the preprocessing.
    notes: list[tuple[str, str]]
    preprocessor: Preprocessor | None
    path: list[Predictor]

    def get_log_odds(self, rows: Integers) -> Floats:
        """Return the log odds of `rows`, a subset of `predicted_rows`, with shape (candidates, rows)."""
        return self.log_odds[:, np.searchsorted(self.predicted_rows, rows)]


@dataclass(frozen=True)
class BaseEstimatorFits:
    fits: dict[tuple[bytes, BaseEstimatorSpec], BaseEstimatorFit]

    def get_fits(
        self, train: Integers, base_estimators: Iterable[BaseEstimatorSpec]
    ) -> list[BaseEstimatorFit]:
        train_key = _make_cache_key(train)
        return [self.fits[train_key, base_estimator] for base_estimator in base_estimators]


def fit_base_estimators(
    matrix: Matrix, requests: list[tuple[FitRequest, tuple[BaseEstimatorSpec, ...]]], seed: int, pool: Pool
) -> BaseEstimatorFits:
    merged_requests: dict[bytes, FitRequest] = {}
    # A job has the base estimators that share preprocessing: equal rows, equal columns and a common scaler.
    groups: dict[tuple[bytes, PreprocessorConfig, bool], dict[BaseEstimatorSpec, None]] = {}
    for request, base_estimators in requests:
        train_key = _make_cache_key(request.train)
        previous = merged_requests.get(train_key, request)
        predict_rows = np.union1d(previous.predict, request.predict)
        merged_requests[train_key] = FitRequest(
            request.train, predict_rows, previous.retains_models or request.retains_models
        )
        for base_estimator in base_estimators:
            config = base_estimator.preprocessor_config
            key = train_key, PreprocessorConfig(config.group_and_aggregate), config.needs_scaler
            groups.setdefault(key, {})[base_estimator] = None

    inputs = {config: matrix.select_columns(config.includes_column) for config in {key[1] for key in groups}}
    # The largest jobs start first, so that no long job runs alone at the end.
    group_keys = sorted(groups, key=lambda key: -len(inputs[key[1]].columns) * len(key[0]) * len(groups[key]))
    jobs = [
        partial(_fit_estimator_group, inputs[key[1]], merged_requests[key[0]], tuple(groups[key]), seed)
        for key in group_keys
    ]
    # One large buffer is returned to the OS when it is freed. Hundreds of small arrays would not be.
    sizes = [
        sum(len(spec.learner.candidates) for spec in groups[key]) * len(merged_requests[key[0]].predict)
        for key in group_keys
    ]
    buffer, fits_by_key = np.empty(sum(sizes)), {}
    for key, fits in zip(group_keys, pool.stream(jobs), strict=True):
        train_key = key[0]
        for base_estimator, fit in zip(groups[key], fits, strict=True):
            log_odds = buffer[: fit.log_odds.size].reshape(fit.log_odds.shape)
            buffer = buffer[fit.log_odds.size :]
            log_odds[:] = fit.log_odds
            fits_by_key[train_key, base_estimator] = replace(
                fit, predicted_rows=merged_requests[train_key].predict, log_odds=log_odds
            )
    return BaseEstimatorFits(fits_by_key)


def _make_cache_key(rows: Integers) -> bytes:
    return rows.astype(np.int32).tobytes()


def _fit_estimator_group(
    matrix: Matrix, request: FitRequest, base_estimators: tuple[BaseEstimatorSpec, ...], seed: int
) -> list[BaseEstimatorFit]:
    fitter = PreprocessorFitter(matrix, request.train)
    fits: dict[BaseEstimatorSpec, BaseEstimatorFit] = {}
    for config in dict.fromkeys(spec.preprocessor_config for spec in base_estimators):
        specs = [spec for spec in base_estimators if spec.preprocessor_config == config]
        fits |= dict(zip(specs, _fit_estimators(matrix, request, specs, fitter, seed), strict=True))
    return [fits[spec] for spec in base_estimators]


def _fit_estimators(
    matrix: Matrix,
    request: FitRequest,
    base_estimators: list[BaseEstimatorSpec],
    fitter: PreprocessorFitter,
    seed: int,
) -> list[BaseEstimatorFit]:
    """Fit `base_estimators`, which must all have the same `preprocessor_config`."""
    preprocessor_config, labels = base_estimators[0].preprocessor_config, matrix.labels[request.train]
    person_ids = matrix.person_ids[request.train]
    preprocessor, values = fitter.fit(preprocessor_config)
    is_outlier = find_outliers(values, labels, preprocessor_config.outlier_fraction)
    if is_outlier.any():
        values, labels, person_ids = values[~is_outlier], labels[~is_outlier], person_ids[~is_outlier]

    notes = [("coverage", f"{len(preprocessor.columns)} features kept")]
    if preprocessor_config.outlier_fraction:
        notes.append(("outliers", f"{is_outlier.sum()} training episodes removed"))
    if preprocessor.imputer:
        notes += [("imputation", choice) for choice in preprocessor.imputer.describe_choices()]

    paths = [
        fit_pruned_path(base_estimator.learner, values, labels, person_ids, seed)
        for base_estimator in base_estimators
    ]
    del values
    log_odds = [[np.empty((len(path), 0))] for path in paths]
    for block in filter(len, matrix.iter_blocks(request.predict)):
        block_values = preprocessor.transform(block)
        for path, blocks in zip(paths, log_odds, strict=True):
            blocks.append(
                np.array([predictor.predict_log_odds(block_values) for predictor in path], dtype=np.float64)
            )
    return [
        BaseEstimatorFit(
            request.predict,
            np.hstack(blocks),
            notes,
            *((preprocessor, path) if request.retains_models else (None, [])),
        )
        for path, blocks in zip(paths, log_odds, strict=True)
    ]
