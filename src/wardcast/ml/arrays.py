"""Array type aliases and shared numerical functions."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.floating[Any]]
type Integers = NDArray[np.integer[Any]]
type Mask = NDArray[np.bool_]


def to_risk(log_odds: Floats) -> Floats:
    return np.asarray(np.exp(-np.logaddexp(0, -log_odds)))


def to_log_odds(risk: Floats | float) -> Floats:
    clipped = np.clip(np.asarray(risk, dtype=np.float64), 1e-7, 1 - 1e-7)
    return np.asarray(np.log(clipped) - np.log1p(-clipped))


def compute_losses(log_odds: Floats, labels: Integers) -> Floats:
    return np.asarray(np.logaddexp(0, np.where(labels == 1, -log_odds, log_odds)))


def compute_log_loss(log_odds: Floats, labels: Integers) -> Floats:
    """Return the mean log loss along the last axis, so that one call scores many candidates."""
    return np.asarray(compute_losses(log_odds, labels).mean(axis=-1))


def sample_rows(rows: Integers, size: int) -> Integers:
    """Return at most `size` of `rows`, sorted, drawn with a fixed seed."""
    return np.sort(np.random.default_rng(0).permutation(rows)[:size]) if len(rows) > size else rows


def find_differences(left: Floats, right: Floats) -> Mask:
    """Return where `left` and `right` differ. NaN equals NaN."""
    return np.asarray((left != right) & ~(np.isnan(left) & np.isnan(right)))


def nanmean(values: Floats) -> Floats:
    """Return the mean of each column, ignoring NaN. An all-NaN column gives 0."""
    known_counts = np.maximum((~np.isnan(values)).sum(axis=0), 1)
    return np.asarray(np.nansum(values, axis=0, dtype=np.float64) / known_counts, dtype=values.dtype)


def nanstd(values: Floats) -> Floats:
    """Return the standard deviation of each column, ignoring NaN. A constant or all-NaN column gives 1."""
    std = np.sqrt(nanmean(np.square(values - nanmean(values))))
    return np.where(std > 0, std, 1).astype(values.dtype)


def nanmedian(values: Floats) -> Floats:
    """Return the median of each column, ignoring NaN. An all-NaN column gives 0."""
    known_counts, columns = (~np.isnan(values)).sum(axis=0), np.arange(values.shape[1])
    sorted_columns = values.T.copy()
    sorted_columns.sort()
    lower, upper = (
        sorted_columns[columns, (known_counts - 1) // 2],
        sorted_columns[columns, known_counts // 2],
    )
    return np.asarray(np.nan_to_num((lower + upper) / 2))
