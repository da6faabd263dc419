"""Builds the ensemble's fairness rows: metrics by group, contrasts with all others, and gaps."""

from collections.abc import Iterator
from itertools import combinations
from statistics import NormalDist

import numpy as np

from wardcast.disclosure import has_enough_people
from wardcast.metrics.confusion import CELLS, RATES, sum_cells
from wardcast.metrics.estimates import Estimate
from wardcast.metrics.evaluation import MetricResults, compute_metrics, make_group_statistic
from wardcast.metrics.performance import build_metric_row
from wardcast.metrics.tables import METRIC_ESTIMATE_COLUMNS, Columns, EvaluationData, Row
from wardcast.ml.ensemble_specs import ENSEMBLE

COLUMNS: Columns = {
    "kind": str, "attribute": str, "level": str, "metric": str, **METRIC_ESTIMATE_COLUMNS,
    "criterion": str, "highest": str, "lowest": str, "groups": int, "p_value": float,
}  # fmt: skip
ATTRIBUTES = ("sex", "age_band", "race", "ethnicity", "site", "year")
METRICS = (
    *CELLS, "flag_rate", "sensitivity", "false_positive_rate", "ppv",
    "auroc", "brier", "observed_expected", "calibration_intercept", "calibration_slope",
)  # fmt: skip
CRITERIA = {
    "demographic_parity": ("flag_rate",),
    "equal_opportunity": ("sensitivity",),
    "equalised_odds": ("sensitivity", "false_positive_rate"),
    "predictive_parity": ("ppv",),
}
CONTRAST_METRICS = ("calibration_intercept", "auroc")
# The person count of each rate's denominator. Gaps exclude a group in which it is below MIN_PEOPLE, because
# the sampling error of that group's rate would determine the gap.
DENOMINATOR_COUNT_COLUMNS = {
    "flag_rate": "people",
    "sensitivity": "event_people",
    "false_positive_rate": "non_event_people",
    "ppv": "flagged_people",
}


def is_large_group(counts: Row) -> bool:
    """Return whether a group has enough people of each outcome to be checked, and to be shown unpooled."""
    return has_enough_people(counts["event_people"], counts["non_event_people"])


def build_rows(evaluation: EvaluationData) -> Iterator[Row]:
    frame = evaluation.frames_by_model[ENSEMBLE]
    predictions = evaluation.make_predictions(frame)
    for attribute in ATTRIBUTES:
        if attribute == "year" and evaluation.study.settings["dates_shifted"]:
            continue
        levels = frame[attribute].to_numpy(dtype=str)
        groups = {str(level): predictions.take(levels == level) for level in np.unique(levels)}
        large_levels = [level for level, group in groups.items() if is_large_group(group.get_counts())]
        complements = {level: predictions.take(levels != level) for level in large_levels}
        complements = {
            level: sample for level, sample in complements.items() if is_large_group(sample.get_counts())
        }
        small_group_count = len(groups) - len(large_levels)
        pooled_samples = [predictions.take(~np.isin(levels, large_levels))] if small_group_count else []
        samples = [*groups.values(), *complements.values(), *pooled_samples]
        results = iter(compute_metrics(samples, evaluation.bootstrap, make_group_statistic))
        group_results = {level: next(results) for level in groups}
        complement_results = {level: next(results) for level in complements}

        for pooled_result in results:
            row = {"kind": "pooled", "attribute": attribute, "groups": small_group_count}
            yield from (row | build_metric_row(pooled_result, metric) for metric in METRICS)
        for level, group in group_results.items():
            key_columns = {"attribute": attribute, "level": level}
            for metric in METRICS:
                yield key_columns | {"kind": "group"} | build_metric_row(group, metric)
            for metric in CONTRAST_METRICS:
                contrast_row = build_contrast_row(group, complement_results.get(level), metric)
                yield key_columns | {"kind": "contrast"} | contrast_row
        for criterion, metrics in CRITERIA.items():
            gap_row = build_gap_row(group_results, metrics)
            yield {"kind": "gap", "attribute": attribute, "criterion": criterion} | gap_row


def build_contrast_row(group: MetricResults, complement: MetricResults | None, metric: str) -> Row:
    """Return `group` minus `complement`, with a two-sided p-value from the bootstrap standard error."""
    row = {"metric": metric, **group.counts}
    if complement is None:
        return row | {"reason": "too few people with or without the outcome, in the group or outside it"}
    difference = group.estimate_difference(complement, metric)
    standard_error = compute_bootstrap_standard_error(group, complement, metric)
    p_value = None if difference.reason else 2 * NormalDist().cdf(-abs(difference.value) / standard_error)
    return row | vars(difference) | {"p_value": p_value}


def build_gap_row(groups: dict[str, MetricResults], metrics: tuple[str, ...]) -> Row:
    """Return the largest absolute difference between two of `groups` in any of `metrics`.

    A maximum of noisy absolute differences is always positive, so its percentile interval would exclude 0.
    The interval is derived instead from simultaneous (Bonferroni) intervals for all pairs.
    """
    levels = [
        level
        for level, group in groups.items()
        if has_enough_people(*(group.counts[DENOMINATOR_COUNT_COLUMNS[metric]] for metric in metrics))
    ]
    row: Row = {"groups": len(levels)}
    row |= {name: sum(groups[level].counts[name] for level in levels) for name in ("n", "events")}
    pairs = [(metric, first, second) for metric in metrics for first, second in combinations(levels, 2)]
    if not pairs:
        return row | {"reason": "fewer than two groups are large enough"}
    differences = np.array(
        [groups[first].values[metric] - groups[second].values[metric] for metric, first, second in pairs]
    )
    standard_errors = np.array(
        [
            compute_rate_standard_error(groups[first], groups[second], metric)
            for metric, first, second in pairs
        ]
    )
    gaps, margins = np.abs(differences), NormalDist().inv_cdf(1 - 0.025 / len(pairs)) * standard_errors
    max_index = int(gaps.argmax())
    metric, *pair_levels = pairs[max_index]
    highest, lowest = pair_levels if differences[max_index] >= 0 else pair_levels[::-1]
    estimate = Estimate(gaps[max_index], max((gaps - margins).max(), 0), min((gaps + margins).max(), 1))
    return row | vars(estimate) | {"metric": metric, "highest": highest, "lowest": lowest}


def compute_rate_standard_error(first: MetricResults, second: MetricResults, metric: str) -> float:
    """Return the standard error of a difference in rates: the larger of the bootstrap's and Agresti-Caffo's.

    The bootstrap underestimates it for rates near 0 or 1.
    """
    variance = 0.0
    for group in (first, second):
        numerator, denominator = (float(sum_cells(group.values, cells)) for cells in RATES[metric][:2])
        adjusted_rate = (numerator + 1) / (denominator + 2)
        variance += adjusted_rate * (1 - adjusted_rate) / (denominator + 2)
    return max(compute_bootstrap_standard_error(first, second, metric), float(np.sqrt(variance)))


def compute_bootstrap_standard_error(first: MetricResults, second: MetricResults, metric: str) -> float:
    """Return the standard deviation of the paired differences between the replicates of `metric`."""
    return float(np.nanstd(first.bootstrap_replicates[metric] - second.bootstrap_replicates[metric]))
