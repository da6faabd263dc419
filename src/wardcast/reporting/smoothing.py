"""Smooths curves for a shareable report, because each step of an exact curve discloses one patient.

A smoothed curve has few parameters, each estimated from many people. If it deviates from the exact curve by
more than the tolerance, the result is None and no curve is drawn.
"""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial import Chebyshev
from scipy.special import expit

from wardcast.disclosure import MIN_PEOPLE
from wardcast.metrics.calibration import Regression
from wardcast.metrics.confusion import compute_f1, compute_mcc
from wardcast.metrics.ranking import compute_binned_mean
from wardcast.ml.arrays import Floats

MAX_PARAMETERS = 6
POINT_COUNT = 20_000
# The largest difference between a drawn curve's summary and the reported metric.
METRIC_TOLERANCES = {"auroc": 0.005, "average_precision": 0.02, "mcc_f1": 0.02}
# The largest error in net benefit, as a fraction of the largest net benefit.
NET_BENEFIT_TOLERANCE = 0.1


@dataclass(frozen=True)
class RankingCurve:
    """Cumulative event and non-event counts by descending threshold. The last includes all episodes."""

    tp: Floats
    fp: Floats

    def get_coordinates(self, metric: str) -> tuple[Floats, Floats]:
        """Return the x and y of the curve that `metric` summarizes."""
        tp, fp, events, non_events = self.tp, self.fp, self.tp[-1], self.fp[-1]
        if metric == "auroc":
            return np.append(0, fp / non_events), np.append(0, tp / events)
        if metric == "average_precision":
            # Each threshold's precision holds over the recall that it adds.
            return np.append(0, tp / events).repeat(2)[1:-1], (tp / (tp + fp)).repeat(2)
        return compute_f1(tp, fp, events)[:-1], (compute_mcc(tp, fp, events, non_events)[:-1] + 1) / 2

    def resample(self, flagged_counts: Floats) -> RankingCurve:
        """Return the curve at `flagged_counts` flagged episodes, by linear interpolation."""
        tp = np.interp(flagged_counts, np.append(0, self.tp + self.fp), np.append(0, self.tp))
        return RankingCurve(tp, flagged_counts - tp)

    def compute_metric(self, metric: str, exact: RankingCurve) -> float:
        """Compute `metric` from this curve. MCC-F1 averages over the thresholds and bins of `exact`."""
        if metric != "mcc_f1":
            x, y = self.get_coordinates(metric)
            return float(np.trapezoid(y, x))
        if len(exact.tp) < 2:
            return np.nan
        x, y = self.resample(exact.tp + exact.fp).get_coordinates(metric)
        distances, heights = np.hypot(1 - x, 1 - y)[:, None], exact.get_coordinates(metric)[1][:, None]
        return float(1 - compute_binned_mean(heights, distances, np.ones_like(distances))[0] / np.sqrt(2))

    def agrees_with(self, exact: RankingCurve, metric: str) -> bool:
        return (
            abs(self.compute_metric(metric, exact) - exact.compute_metric(metric, exact))
            <= METRIC_TOLERANCES[metric]
        )


def smooth_ranking(exact: RankingCurve, person_count: int) -> RankingCurve | None:
    """Regress the outcome on each episode's rank. `person_count` is that of the rarer outcome.

    The linear term makes the fit preserve the rank sum of the events, and therefore the AUROC.
    """
    flagged_counts = exact.tp + exact.fp
    tie_counts = np.diff(flagged_counts, prepend=0)
    quantiles = (flagged_counts - tie_counts / 2) / flagged_counts[-1]
    # The offset limits the leverage of the highest-ranked and lowest-ranked episodes.
    offset = MIN_PEOPLE / flagged_counts[-1]
    tail_terms = [np.log(quantiles + offset), np.log(1 - quantiles + offset)]
    terms = [quantiles**0, quantiles, *tail_terms, quantiles**2, quantiles**3]
    design = np.column_stack(terms[: max(3, _get_parameter_count(person_count))])
    # An orthogonal design keeps the regression well conditioned. Its scale is that of an intercept.
    design = np.linalg.qr(design)[0] * np.sqrt(len(design))
    regression = Regression(
        design, np.zeros(len(design)), np.diff(exact.tp, prepend=0)[:, None], tie_counts[:, None]
    )
    tp = np.cumsum(tie_counts * expit(design @ regression.coefficients[:, 0]))
    # Sampling error alone moves an exact curve by up to about the square root of its events.
    if not np.abs(tp - exact.tp).max() <= max(np.sqrt(exact.tp[-1]), 0.02 * exact.tp[-1]):
        return None
    # Resample, because one point per tied value would disclose the number of episodes with that value.
    return RankingCurve(tp, flagged_counts - tp).resample(np.linspace(1, flagged_counts[-1], POINT_COUNT))


def smooth_net_benefit(thresholds: Floats, benefits: Floats, person_count: int) -> Chebyshev | None:
    """Fit a polynomial in the square root of the threshold. `thresholds` starts at 0."""
    degree = min(max(3, _get_parameter_count(person_count) - 1), len(thresholds) - 1)
    fit = Chebyshev.fit(np.sqrt(thresholds), benefits, degree)
    error = np.abs(fit(np.sqrt(thresholds)) - benefits).max()
    # In a small cohort, the sampling error of the exact curve is larger than the tolerance.
    return fit if error <= max(NET_BENEFIT_TOLERANCE, person_count**-0.5) * np.abs(benefits).max() else None


def _get_parameter_count(person_count: int) -> int:
    return min(person_count // MIN_PEOPLE, MAX_PARAMETERS)
