"""Computes the point estimates and bootstrap replicates of every metric of a set of predictions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from wardcast.metrics.bootstrap import Bootstrap, MetricArrays, Statistic, combine_statistics
from wardcast.metrics.calibration import Calibration, make_mean_error_statistic
from wardcast.metrics.confusion import make_confusion_statistic
from wardcast.metrics.estimates import RISK_METRICS, Estimate, make_metric_estimate, make_percentile_estimate
from wardcast.metrics.predictions import Predictions
from wardcast.metrics.ranking import make_discrimination_statistic, make_mcc_f1_statistic

# Point estimates use every distinct risk. Resamples use grids of these sizes for MCC-F1 and calibration.
MAX_RESAMPLE_THRESHOLDS = 500
MAX_RESAMPLE_NODES = 96
# The counters of one sample use about 300 bytes per person. To bound memory, samples are processed in batches
# of about this many people in total. Every batch uses the same resamples.
MAX_PEOPLE_PER_BATCH = 3_000_000

# The second argument is `is_exact`: True for point estimates, False for resamples.
type StatisticFactory = Callable[[Predictions, bool], Statistic]


def make_full_statistic(predictions: Predictions, is_exact: bool) -> Statistic:
    """Return a statistic for all metrics. RISK_METRICS are NaN unless `predictions.is_risk`."""
    rank_statistic = combine_statistics(
        make_discrimination_statistic(predictions),
        make_mcc_f1_statistic(predictions, None if is_exact else MAX_RESAMPLE_THRESHOLDS),
        make_confusion_statistic(predictions),
    )
    if not predictions.is_risk:
        return combine_statistics(
            rank_statistic, lambda weights: dict.fromkeys(RISK_METRICS, np.full(weights.shape[1], np.nan))
        )
    calibration = Calibration(predictions, None if is_exact else MAX_RESAMPLE_NODES)
    return combine_statistics(
        rank_statistic,
        make_mean_error_statistic(predictions),
        calibration.make_linear_statistic(),
        calibration.make_spline_statistic(),
    )


def make_group_statistic(predictions: Predictions, is_exact: bool) -> Statistic:
    """Return a statistic for a subgroup. It omits MCC-F1 and the ICI."""
    calibration = Calibration(predictions, None if is_exact else MAX_RESAMPLE_NODES)
    return combine_statistics(
        make_discrimination_statistic(predictions),
        make_mean_error_statistic(predictions),
        calibration.make_linear_statistic(),
        make_confusion_statistic(predictions),
    )


@dataclass(frozen=True)
class MetricResults:
    # The result of Predictions.get_counts.
    counts: dict[str, int]
    values: MetricArrays
    bootstrap_replicates: MetricArrays

    def estimate_metric(self, metric: str) -> Estimate:
        return make_metric_estimate(metric, self.values, self.bootstrap_replicates[metric])

    def estimate_difference(self, other: MetricResults, metric: str) -> Estimate:
        """Return the paired difference `self - other`. Both must have been computed on the same resamples."""
        return make_percentile_estimate(
            float(self.values[metric] - other.values[metric]),
            self.bootstrap_replicates[metric] - other.bootstrap_replicates[metric],
            self.estimate_metric(metric).reason or other.estimate_metric(metric).reason or "",
        )


def get_metric_counts(counts: dict[str, int], metric: str) -> dict[str, int | None]:
    """Return the count columns of one metric's row. `cell_people` is None unless it is a confusion cell."""
    return {**counts, "cell_people": counts.get(f"{metric}_people")}


def compute_metrics(
    samples: Sequence[Predictions],
    bootstrap: Bootstrap,
    make_statistic: StatisticFactory = make_full_statistic,
) -> list[MetricResults]:
    """Return the metrics of each of `samples`, all computed on the same resamples."""
    batch_size = max(MAX_PEOPLE_PER_BATCH // bootstrap.person_count, 1)
    all_replicates = []
    for start in range(0, len(samples), batch_size):
        all_replicates += bootstrap.compute_replicates(
            [make_statistic(sample, False) for sample in samples[start : start + batch_size]]
        )
    results = []
    for sample, replicates in zip(samples, all_replicates, strict=True):
        values = bootstrap.compute_point_estimates(make_statistic(sample, True))
        # A resample has fewer distinct thresholds, which biases MCC-F1 upwards. Only the dispersion of the
        # replicates is valid, so they are centred on the point estimate.
        if "mcc_f1" in replicates and np.isfinite(replicates["mcc_f1"]).any():
            replicates["mcc_f1"] += values["mcc_f1"] - np.nanmedian(replicates["mcc_f1"])
        results.append(MetricResults(sample.get_counts(), values, replicates))
    return results
