"""Metrics that are functions of the four cells of a confusion matrix."""

import numpy as np

from wardcast.metrics.bootstrap import MetricArrays, Statistic, divide_or_nan
from wardcast.metrics.predictions import Predictions
from wardcast.ml.arrays import Floats

CELLS = ("tp", "fn", "fp", "tn")

# Each value is (numerator cells, denominator cells, scale).
RATES = {
    "sensitivity": (("tp",), ("tp", "fn"), 1),
    "specificity": (("tn",), ("fp", "tn"), 1),
    "false_positive_rate": (("fp",), ("fp", "tn"), 1),
    "ppv": (("tp",), ("tp", "fp"), 1),
    "npv": (("tn",), ("tn", "fn"), 1),
    "accuracy": (("tp", "tn"), CELLS, 1),
    "flag_rate": (("tp", "fp"), CELLS, 1),
    "alerts_per_1000": (("tp", "fp"), CELLS, 1000),
    "false_alerts_per_1000": (("fp",), CELLS, 1000),
    "missed_per_1000": (("fn",), CELLS, 1000),
}


def sum_cells(cells: MetricArrays, names: tuple[str, ...]) -> Floats:
    return np.asarray(sum(cells[name] for name in names))


def compute_rates(cells: MetricArrays) -> MetricArrays:
    return {
        name: scale * divide_or_nan(sum_cells(cells, numerator_cells), sum_cells(cells, denominator_cells))
        for name, (numerator_cells, denominator_cells, scale) in RATES.items()
    }


def compute_f1(tp: Floats, fp: Floats, events: Floats) -> Floats:
    return divide_or_nan(2 * tp, np.where(events > 0, tp + fp + events, 0))


def compute_mcc(tp: Floats, fp: Floats, events: Floats, non_events: Floats) -> Floats:
    flagged = tp + fp
    denominator = np.sqrt(flagged * (events + non_events - flagged) * (events * non_events))
    return divide_or_nan(tp * non_events - fp * events, denominator)


def make_confusion_statistic(predictions: Predictions) -> Statistic:
    """Return a statistic for the metrics of `is_flagged`, whose thresholds were selected on training rows."""
    counter = predictions.make_counter(2 * ~predictions.is_event + ~predictions.is_flagged, len(CELLS))

    def compute_statistic(weights: Floats) -> MetricArrays:
        tp, fn, fp, tn = counts = counter(weights).astype(np.float64)
        cells = dict(zip(CELLS, counts, strict=True))
        values = cells | compute_rates(cells)
        return values | {
            "balanced_accuracy": (values["sensitivity"] + values["specificity"]) / 2,
            "f1": compute_f1(tp, fp, tp + fn),
            "mcc": compute_mcc(tp, fp, tp + fn, fp + tn),
        }

    return compute_statistic
