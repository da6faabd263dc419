"""Rank-based metrics: AUROC, average precision and MCC-F1."""

import numpy as np

from wardcast.metrics.bootstrap import MetricArrays, Statistic, divide_or_nan
from wardcast.metrics.confusion import compute_f1, compute_mcc
from wardcast.metrics.predictions import CumulativeConfusionCounter, Predictions
from wardcast.ml.arrays import Floats

MCC_BIN_COUNT = 100


def make_discrimination_statistic(predictions: Predictions) -> Statistic:
    """Return a statistic for AUROC and average precision."""
    # Both sums have a nonzero term only at the risk of an event, so other thresholds are skipped.
    thresholds = np.unique(predictions.risks[predictions.is_event])[::-1]
    counter = CumulativeConfusionCounter(predictions, thresholds)
    tied_non_events = predictions.take(~predictions.is_event & np.isin(predictions.risks, thresholds))
    tie_counter = tied_non_events.make_counter(
        np.searchsorted(-thresholds, -tied_non_events.risks), counter.row_count
    )

    def compute_statistic(weights: Floats) -> MetricArrays:
        tp, fp = counter(weights)
        tp_increments = np.diff(tp, axis=0, prepend=tp.dtype.type(0))
        non_events_above = fp - tie_counter(weights) / 2 if len(tied_non_events) else fp
        events, non_events = tp[-1], fp[-1]
        precision = tp / np.maximum(tp + fp, 1)
        discordant_pairs = np.einsum("tr,tr->r", tp_increments, non_events_above)
        precision_sum = np.einsum("tr,tr->r", tp_increments, precision)
        return {
            "auroc": 1 - divide_or_nan(discordant_pairs, events * non_events),
            "average_precision": divide_or_nan(precision_sum, events * (non_events > 0)),
        }

    return compute_statistic


def make_mcc_f1_statistic(predictions: Predictions, max_thresholds: int | None = None) -> Statistic:
    """Return a statistic for MCC-F1 (Cao, Chicco and Hoffman, 2020) and the threshold nearest to (1, 1).

    With `max_thresholds`, the distinct risks are subsampled to at most that many thresholds.
    """
    thresholds = np.unique(predictions.risks)[::-1]
    indexes = np.arange(len(thresholds))
    if max_thresholds and len(thresholds) > max_thresholds:
        # MCC changes fastest at the extreme thresholds, where cosine spacing is densest.
        spacing = (1 - np.cos(np.linspace(0, np.pi, max_thresholds))) / 2
        indexes = np.unique(np.round(spacing * indexes[-1]).astype(int))
    # The number of original thresholds that each selected threshold represents.
    threshold_weights = np.diff(indexes, prepend=-1).astype(np.float32)[:, None]
    counter = CumulativeConfusionCounter(predictions, thresholds[indexes])

    def compute_statistic(weights: Floats) -> MetricArrays:
        tp, fp = counter(weights)
        tp, fp, events, non_events = tp[:-1], fp[:-1], tp[-1], fp[-1]
        normalized_mcc = (compute_mcc(tp, fp, events, non_events) + 1) / 2
        distances = np.sqrt((1 - normalized_mcc) ** 2 + (1 - compute_f1(tp, fp, events)) ** 2)
        # A threshold that flags no additional episode in a resample is not a point of that resample's curve.
        is_on_curve = (np.diff(tp + fp, axis=0, prepend=tp.dtype.type(0)) > 0) & ~np.isnan(normalized_mcc)
        nearest_indexes = np.where(is_on_curve, distances, np.inf).argmin(axis=0)
        mean_distance = compute_binned_mean(
            np.where(is_on_curve, normalized_mcc, np.nan),
            np.where(is_on_curve, distances, 0),
            is_on_curve * threshold_weights,
        )
        best_thresholds = thresholds[indexes][nearest_indexes]
        return {
            "mcc_f1": 1 - mean_distance / np.sqrt(2),
            "mcc_f1_threshold": np.where(np.isnan(mean_distance), np.nan, best_thresholds),
        }

    return compute_statistic


def compute_binned_mean(normalized_mcc: Floats, distances: Floats, weights: Floats) -> Floats:
    """Return the mean over non-empty bins of the weighted mean of `distances` in each bin.

    Points are binned by `normalized_mcc`, separately on each side of its maximum. Each argument has one row
    per point and one column per resample.
    """
    point_count, resample_count = normalized_mcc.shape
    min_mcc, max_mcc = np.fmin.reduce(normalized_mcc), np.fmax.reduce(normalized_mcc)
    scaled_mcc = (normalized_mcc - min_mcc) * (
        MCC_BIN_COUNT / np.where(max_mcc > min_mcc, max_mcc - min_mcc, 1)
    )
    bin_indexes = np.fmin(scaled_mcc, MCC_BIN_COUNT - 1).astype(int)
    is_after_max = np.arange(point_count)[:, None] > (normalized_mcc == max_mcc).argmax(axis=0)
    resample_offsets = 2 * MCC_BIN_COUNT * np.arange(resample_count)
    flat_indexes = (bin_indexes + MCC_BIN_COUNT * is_after_max + resample_offsets).ravel()
    distance_sums, weight_sums = (
        np.bincount(flat_indexes, values.ravel(), 2 * MCC_BIN_COUNT * resample_count)
        .reshape(resample_count, -1)
        .astype(float)
        for values in (distances * weights, weights)
    )
    bin_means = distance_sums / np.maximum(weight_sums, 1)
    return divide_or_nan(bin_means.sum(axis=1), (weight_sums > 0).sum(axis=1))
