"""Training distributions for drift and out-of-distribution checks, in bins of MIN_PEOPLE people or more."""

from dataclasses import dataclass, replace
from math import ceil, floor, log10

import numpy as np

from wardcast.disclosure import count_people, find_extremes, has_enough_people
from wardcast.ml.arrays import Floats, Integers
from wardcast.ml.inspection import make_typical_episode
from wardcast.ml.matrix import Column, Matrix
from wardcast.ml.stack import Stack

BIN_COUNT = 10
# The fraction of the distance between the means of the most extreme people that is added on each side.
RANGE_MARGIN = 0.25
# Z-scores are clipped here, so that one extreme value cannot dominate. The range check detects those.
MAX_Z_SCORE = 4
# The quantile of the training rows' negative log likelihood above which an episode is out of distribution.
IN_DISTRIBUTION_QUANTILE = 0.99
UNUSUAL_PATTERN_REASON = "unusual pattern of values and gaps"


@dataclass(frozen=True, eq=False)
class Distribution:
    """Summarizes known values. Each edge lies between two values, and [`low`, `high`] covers nearly all."""

    edges: Floats
    counts: Floats
    missing_fraction: float
    mean: float
    sd: float
    low: float
    high: float

    def compute_negative_log_likelihood(self, values: Floats) -> Floats:
        """Return the negative log likelihood of each of `values`, NaN included, up to a constant."""
        missing_probability = min(max(self.missing_fraction, 0.002), 0.998)
        z_scores = np.minimum(np.abs(values - self.mean) / self.sd, MAX_Z_SCORE)
        known_terms = z_scores**2 / 2 - np.log1p(-missing_probability)
        return np.asarray(np.where(np.isnan(values), -np.log(missing_probability), known_terms))


@dataclass(frozen=True, eq=False)
class Reference:
    # One column represents each variable that the model reads, or each level of a category.
    monitored_columns: tuple[Column, ...]
    distributions: tuple[Distribution, ...]
    risks: Distribution | None
    max_negative_log_likelihood: float
    inputs: tuple[Column, ...]
    typical_values: Floats

    @property
    def typical_episode(self) -> Matrix:
        return Matrix(self.typical_values, self.inputs, np.zeros(1, np.int64), np.zeros(1, np.int8))

    def compute_negative_log_likelihood(self, matrix: Matrix) -> Floats:
        columns = zip(
            self.distributions, matrix.read_columns(self.monitored_columns).T.astype(np.float64), strict=True
        )
        return sum(
            (distribution.compute_negative_log_likelihood(values) for distribution, values in columns),
            np.zeros(len(matrix)),
        )

    def get_out_of_distribution_reasons(self, matrix: Matrix) -> list[str | None]:
        """Return the reason that each episode is out of distribution, or None.

        If several variables are out of range, the reason names the one with the largest relative excess.
        """
        reasons = np.full(len(matrix), None, dtype=object)
        reasons[self.compute_negative_log_likelihood(matrix) > self.max_negative_log_likelihood] = (
            UNUSUAL_PATTERN_REASON
        )
        max_excess = np.zeros(len(matrix))
        columns = zip(
            self.monitored_columns,
            self.distributions,
            matrix.read_columns(self.monitored_columns).T,
            strict=True,
        )
        for column, distribution, values in columns:
            excess = np.maximum(distribution.low - values, values - distribution.high) / (
                distribution.high - distribution.low
            )
            reasons[excess > max_excess] = f"{column.variable} outside the training range"
            max_excess = np.fmax(max_excess, excess)
        return list(reasons)


def build_reference(training: Matrix, stack: Stack, held_out_risks: Distribution | None) -> Reference:
    input_columns = {column for branch in stack.branches for column in branch.preprocessor.columns}
    variables = {column.variable for column in input_columns}
    candidates = training.select_columns(
        lambda column: column.variable in variables and _is_representative(column)
    )
    # A level that the model does not read may have been merged into a small reference group, so omit it.
    candidates = candidates.select_columns(lambda column: column in input_columns or not column.is_level)
    monitored_columns = {
        column: distribution
        for column, values in zip(candidates.columns, candidates.values.T, strict=True)
        if (distribution := compute_distribution(values, training.person_ids))
    }
    inputs = tuple(filter(input_columns.__contains__, training.columns))
    typical_values = make_typical_episode(training).read_columns(inputs)
    reference = Reference(
        tuple(monitored_columns), tuple(monitored_columns.values()), held_out_risks, 0, inputs, typical_values
    )
    limit = np.quantile(reference.compute_negative_log_likelihood(training), IN_DISTRIBUTION_QUANTILE)
    return replace(reference, max_negative_log_likelihood=float(limit))


def compute_distribution(values: Floats, person_ids: Integers) -> Distribution | None:
    """Return the distribution of `values`, or None if they cannot form two bins of MIN_PEOPLE people."""
    is_missing = np.isnan(values)
    order = np.argsort(values[~is_missing], kind="stable")
    known_values, known_person_ids = (
        values[~is_missing][order].astype(np.float64),
        person_ids[~is_missing][order],
    )
    change_indexes = np.flatnonzero(np.diff(known_values)) + 1
    starts = [0]
    for bin_index in range(1, BIN_COUNT if len(change_indexes) else 0):
        start = int(
            change_indexes[np.argmin(np.abs(change_indexes - len(known_values) * bin_index / BIN_COUNT))]
        )
        if has_enough_people(
            count_people(known_person_ids[starts[-1] : start]), count_people(known_person_ids[start:])
        ):
            starts.append(start)
    if len(starts) < 2:
        return None
    cuts = np.array(starts[1:])
    low, high = (float(extremes.mean()) for extremes in find_extremes(known_values, known_person_ids))
    margin = RANGE_MARGIN * (high - low)
    rounding_step = 10.0 ** floor(log10(margin) - 1)
    return Distribution(
        edges=(known_values[cuts - 1] + known_values[cuts]) / 2,
        counts=np.diff([*starts, len(known_values)]).astype(np.float64),
        missing_fraction=float(is_missing.mean())
        if has_enough_people(count_people(person_ids[is_missing]))
        else 0.0,
        mean=float(known_values.mean()),
        sd=float(known_values.std()),
        low=floor((low - margin) / rounding_step) * rounding_step,
        high=ceil((high + margin) / rounding_step) * rounding_step,
    )


def _is_representative(column: Column) -> bool:
    if column.group == "event":
        return column.aggregate == "count"
    return column.group == "context" or column.aggregate == "mean"
