"""Selects thresholds whose counts can be published together without a differencing disclosure.

Subtracting the counts at two published thresholds must not give a nonzero count below MIN_PEOPLE.
"""

from bisect import bisect
from collections.abc import Iterable

import numpy as np

from wardcast.disclosure import SHAREABLE, has_enough_people
from wardcast.metrics.predictions import Predictions
from wardcast.ml.arrays import Mask

BAND_EDGES = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)


def select_band_edges(predictions: Predictions) -> list[float]:
    """Return 0, the BAND_EDGES that leave at least MIN_PEOPLE people of each outcome in every band, and 1."""
    edges = [0.0]
    for edge in BAND_EDGES:
        is_above = predictions.risks >= edge
        bands = (is_above, (predictions.risks >= edges[-1]) & ~is_above)
        outcomes = (predictions.is_event, ~predictions.is_event)
        counts = [predictions.count_people(band & outcome) for band in bands for outcome in outcomes]
        if has_enough_people(*counts) and not _has_small_difference(
            predictions, is_above, predictions.is_flagged
        ):
            edges.append(edge)
    return [*edges, 1.0]


def select_shareable_thresholds(predictions: Predictions, candidates: Iterable[float]) -> set[float]:
    """Return the inner band edges, plus a greedy selection of `candidates` that adds no small difference."""
    selected = [*select_band_edges(predictions)[:-1], np.inf]
    for threshold in candidates:
        index = bisect(selected, threshold)
        neighbour_masks = [predictions.risks >= neighbour for neighbour in selected[index - 1 : index + 1]]
        is_above = predictions.risks >= threshold
        # The confusion matrix at the alert threshold is also published.
        published_masks = (*neighbour_masks, predictions.is_flagged)
        if not any(_has_small_difference(predictions, is_above, mask) for mask in published_masks):
            selected.insert(index, threshold)
    return set(selected[1:-1])


def _has_small_difference(predictions: Predictions, first: Mask, second: Mask) -> bool:
    """Return whether subtracting the counts of `first` and `second` reveals a small count of one outcome."""
    for outcome in (predictions.is_event, ~predictions.is_event):
        difference = int(np.count_nonzero(first & outcome) - np.count_nonzero(second & outcome))
        if difference and SHAREABLE.is_small(
            difference, predictions.count_people((first ^ second) & outcome)
        ):
            return True
    return False
