"""Transforms a matrix into a learner's inputs. Every step is fitted on training rows only."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from wardcast.ml.adaptive_weights import AdaptiveWeights, estimate_effects, fit_adaptive_weights
from wardcast.ml.arrays import Floats, Integers, Mask, sample_rows
from wardcast.ml.imputation import Imputer, fit_imputer
from wardcast.ml.matrix import Column, Matrix
from wardcast.ml.scaling import Scaler, fit_scaler
from wardcast.ml.support import select_supported_columns

# Fitting needs about ten copies of its input, so it uses a sample of at most SAMPLE_VALUES values, or of
# SAMPLE_ROWS rows if that is larger.
SAMPLE_VALUES = 16_000_000
SAMPLE_ROWS = 20_000


@dataclass(frozen=True)
class PreprocessorConfig:
    # The (variable group, aggregate) to select, or None for every column.
    group_and_aggregate: tuple[str, str] | None = None
    min_coverage: float = 0
    scaling: str = "raw"
    imputation: Literal["none", "mean", "chosen"] = "none"
    outlier_fraction: float = 0
    has_adaptive_weights: bool = False
    # If set, select this many columns: those with the largest effects in an initial ridge regression.
    max_features: int | None = None

    @property
    def feature_set(self) -> str:
        return "_".join(self.group_and_aggregate) if self.group_and_aggregate else "all"

    @property
    def needs_scaler(self) -> bool:
        """Whether fitting includes a scaler or imputer, for the output or to rank for `max_features`."""
        return (self.scaling, self.imputation, self.max_features) != ("raw", "none", None)

    def includes_column(self, column: Column) -> bool:
        return self.group_and_aggregate in (None, (column.group, column.aggregate))


@dataclass(frozen=True, eq=False)
class Preprocessor:
    """The fitted steps of a PreprocessorConfig. A step that is None is skipped."""

    columns: tuple[Column, ...]
    scaler: Scaler | None = None
    imputer: Imputer | None = None
    adaptive_weights: AdaptiveWeights | None = None

    @property
    def source_columns(self) -> tuple[Column, ...]:
        """The input column from which each output column is derived."""
        return (
            tuple(self.columns[index] for index in self.adaptive_weights.indexes)
            if self.adaptive_weights
            else self.columns
        )

    def transform(self, matrix: Matrix, rows: Integers | None = None) -> Floats:
        """Return the transformed values of `rows` (default: all)."""
        row_count = len(matrix if rows is None else rows)
        transformed, offset = np.empty((row_count, len(self.source_columns)), matrix.values.dtype), 0
        for block in matrix.iter_blocks(rows):
            values = block.read_columns(self.columns)
            for step in (self.scaler, self.imputer, self.adaptive_weights):
                values = step.transform(values) if step else values
            transformed[offset : offset + len(block)] = values
            offset += len(block)
        return transformed


@dataclass(frozen=True, eq=False)
class _ScaledSample:
    """A fitted scaler and imputer, and their output `values` for the rows that have `labels`."""

    preprocessor: Preprocessor
    values: Floats
    labels: Integers

    @cached_property
    def effects(self) -> Floats:
        return estimate_effects(self.values, self.preprocessor.columns, self.labels)


class PreprocessorFitter:
    """Fits preprocessors on the rows `train` of `matrix`. A step that configs share is fitted once."""

    def __init__(self, matrix: Matrix, train: Integers) -> None:
        self._matrix, self._train = matrix, train
        self._covered_columns: dict[PreprocessorConfig, tuple[Column, ...]] = {}
        self._samples: dict[tuple[tuple[Column, ...], str, str], _ScaledSample] = {}

    def fit(self, config: PreprocessorConfig) -> tuple[Preprocessor, Floats]:
        """Return the preprocessor, and the training rows transformed. The caller must not modify them."""
        columns = self._select_columns(config)
        if not columns or (config.scaling, config.imputation) == ("raw", "none"):
            return Preprocessor(columns), Preprocessor(columns).transform(self._matrix, self._train)

        sample = self._get_sample(columns, config.scaling, config.imputation)
        preprocessor, values = sample.preprocessor, sample.values
        if config.has_adaptive_weights and preprocessor.columns:
            adaptive_weights = fit_adaptive_weights(values, sample.effects)
            preprocessor = replace(preprocessor, adaptive_weights=adaptive_weights)
            values = adaptive_weights.transform(values)
        is_sampled = len(values) < len(self._train)
        return preprocessor, preprocessor.transform(self._matrix, self._train) if is_sampled else values

    def _select_columns(self, config: PreprocessorConfig) -> tuple[Column, ...]:
        key = PreprocessorConfig(config.group_and_aggregate, config.min_coverage)
        if key not in self._covered_columns:
            self._covered_columns[key] = select_covered_columns(self._matrix, key, self._train)
        columns = self._covered_columns[key]
        if not config.max_features or len(columns) <= config.max_features:
            return columns
        sample = self._get_sample(columns, "rank", "chosen")
        ranking = np.argsort(-sample.effects.reshape(2, -1).sum(axis=0), kind="stable")
        return tuple(sample.preprocessor.columns[index] for index in np.sort(ranking[: config.max_features]))

    def _get_sample(self, columns: tuple[Column, ...], scaling: str, imputation: str) -> _ScaledSample:
        key = columns, scaling, imputation
        if key not in self._samples:
            self._samples[key] = _fit_scaler_and_imputer(self._matrix, self._train, *key)
        return self._samples[key]


def fit_preprocessor(
    matrix: Matrix, config: PreprocessorConfig, train: Integers | None = None
) -> tuple[Preprocessor, Floats]:
    """Fit on the rows `train` (default: all). Return the preprocessor and those rows transformed."""
    return PreprocessorFitter(matrix, np.arange(len(matrix)) if train is None else train).fit(config)


def select_covered_columns(matrix: Matrix, config: PreprocessorConfig, rows: Integers) -> tuple[Column, ...]:
    """Return the columns that `config` includes and that have enough coverage and support in `rows`."""
    known_counts = np.sum(
        [(~np.isnan(block.values)).sum(axis=0) for block in matrix.iter_blocks(rows)], axis=0
    )
    candidates = [
        index
        for index, column in enumerate(matrix.columns)
        if config.includes_column(column) and known_counts[index] > config.min_coverage * len(rows)
    ]
    return tuple(matrix.columns[index] for index in select_supported_columns(matrix, rows, candidates))


def _fit_scaler_and_imputer(
    matrix: Matrix, train: Integers, columns: tuple[Column, ...], scaling: str, imputation: str
) -> _ScaledSample:
    """The sample has all of `train`, or a class-balanced subset if `train` exceeds the sample size."""
    size = max(SAMPLE_ROWS, SAMPLE_VALUES // len(columns))
    rows, is_sampled = sample_rows(train, size), len(train) > size
    if is_sampled:
        covered_columns = set(select_covered_columns(matrix, PreprocessorConfig(), rows))
        columns = tuple(column for column in columns if column in covered_columns)
    values = Preprocessor(columns).transform(matrix, rows)
    if scaler := fit_scaler(values, matrix.person_ids[rows], scaling):
        values = scaler.transform(values)
    imputer = fit_imputer(values, columns, matrix.person_ids[rows], imputation)
    preprocessor = Preprocessor(columns, scaler, imputer)
    if not is_sampled:
        return _ScaledSample(
            preprocessor, imputer.transform(values) if imputer else values, matrix.labels[train]
        )
    rows = _sample_balanced_rows(train, matrix.labels, size)
    return _ScaledSample(preprocessor, preprocessor.transform(matrix, rows), matrix.labels[rows])


def _sample_balanced_rows(rows: Integers, labels: Integers, size: int) -> Integers:
    """Sample `size` of `rows`. The minority class is the more informative, so it gets up to half."""
    minority_rows, majority_rows = sorted((rows[labels[rows] == 1], rows[labels[rows] != 1]), key=len)
    minority_sample = sample_rows(minority_rows, size // 2)
    return np.union1d(minority_sample, sample_rows(majority_rows, size - len(minority_sample)))


def find_outliers(values: Floats, labels: Integers, fraction: float) -> Mask:
    """Return a mask of the `fraction` of rows with the highest ECOD scores in each class.

    The fraction applies per class because severely ill patients score highest, so a pooled cutoff could
    remove the minority class.
    """
    is_outlier = np.zeros(len(values), dtype=bool)
    if not values.size or int(fraction * len(values)) == 0:
        return is_outlier

    from pyod.models.ecod import ECOD

    outlier_scores = ECOD().fit(values).decision_scores_
    for label in (0, 1):
        rows = np.flatnonzero(labels == label)
        is_outlier[rows[np.argsort(-outlier_scores[rows], kind="stable")[: int(fraction * len(rows))]]] = True
    return is_outlier
