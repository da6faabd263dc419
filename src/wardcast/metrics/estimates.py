"""Point estimates with 95% confidence intervals, or with the reason that a value or interval is null."""

from dataclasses import dataclass
from math import isfinite, nan
from statistics import NormalDist

import numpy as np

from wardcast.metrics.bootstrap import MetricArrays
from wardcast.metrics.confusion import CELLS, RATES, sum_cells
from wardcast.ml.arrays import Floats

Z_CRITICAL = NormalDist().inv_cdf(0.975)
# An interval requires at least this fraction of the bootstrap replicates to be finite.
MIN_FINITE_FRACTION = 0.9
# These metrics are defined only if the predictions are probabilities.
RISK_METRICS = ("brier", "observed_expected", "calibration_intercept", "calibration_slope", "ici")


@dataclass(frozen=True)
class Estimate:
    value: float = nan
    ci_low: float = nan
    ci_high: float = nan
    reason: str | None = None


def make_percentile_estimate(value: float, replicates: Floats, reason_if_null: str) -> Estimate:
    """Return `value` with the percentile interval of the finite `replicates`."""
    if not isfinite(value):
        return Estimate(reason=reason_if_null)
    finite_replicates = np.sort(replicates[np.isfinite(replicates)])
    finite_count = len(finite_replicates)
    if finite_count < MIN_FINITE_FRACTION * len(replicates):
        return Estimate(value, reason="too few cases for an interval")
    if finite_replicates[-1] - finite_replicates[0] < 1e-6:
        return Estimate(value, reason="no interval: every resample gives the same value")
    ci_low, ci_high = np.interp(
        [0.025 * (finite_count - 1), 0.975 * (finite_count - 1)], np.arange(finite_count), finite_replicates
    )
    return Estimate(value, ci_low, ci_high)


def make_proportion_estimate(
    proportion: float, replicates: Floats, denominator: float, reason_if_null: str, scale: int = 1
) -> Estimate:
    """Return `proportion` with its percentile interval, or with Wilson's interval if it is 0 or `scale`.

    At those two values all `replicates` are equal, so the percentile interval would have zero width.
    """
    margin = scale * Z_CRITICAL**2 / (denominator + Z_CRITICAL**2)
    if proportion == 0:
        return Estimate(proportion, 0, margin)
    if proportion == scale:
        return Estimate(proportion, scale - margin, scale)
    return make_percentile_estimate(proportion, replicates, reason_if_null)


def make_metric_estimate(metric: str, values: MetricArrays, replicates: Floats) -> Estimate:
    """Return the estimate of `metric`. `values` must also contain the cells of the confusion matrix."""
    value = float(values[metric])
    reason = "" if isfinite(value) else get_null_reason(metric, values)
    if metric in RATES:
        _, denominator_cells, scale = RATES[metric]
        denominator = float(sum_cells(values, denominator_cells))
        return make_proportion_estimate(value, replicates, denominator, reason, scale)
    return make_percentile_estimate(value, replicates, reason)


def get_null_reason(metric: str, values: MetricArrays) -> str:
    tp, fn, fp, tn = (float(values[cell]) for cell in CELLS)
    if metric in ("ppv", "npv") or (metric == "mcc" and tp + fn and fp + tn):
        return "everybody is flagged" if tp + fp else "nobody is flagged"
    if metric in RISK_METRICS and np.isnan(values["brier"]):
        return "a supplied score is not a risk"
    if metric == "observed_expected":
        return "every risk is zero"
    if not tp + fn:
        return "no events"
    if not fp + tn:
        return "only events"
    if metric == "calibration_slope":
        return "the risks barely vary, or separate the outcomes completely"
    return "the risks do not vary"
