"""Builds the rows of `design_metrics`. A skipped grid point has a null row per metric, with the reason."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from wardcast.disclosure import count_people
from wardcast.experiments.grid import GridPoint
from wardcast.metrics.confusion import CELLS, RATES
from wardcast.metrics.evaluation import MetricResults, get_metric_counts
from wardcast.metrics.tables import METRIC_ESTIMATE_COLUMNS, Columns, Row

METRICS = (
    "auroc", "average_precision", "mcc_f1", "mcc_f1_threshold", "brier", "observed_expected",
    "calibration_intercept", "calibration_slope", "ici", "balanced_accuracy", "f1", "mcc", *CELLS, *RATES,
)  # fmt: skip
COLUMNS: Columns = {
    "analysis": str,
    "setting": str,
    "metric": str,
    **METRIC_ESTIMATE_COLUMNS,
    "event_rate": float,
    "reference": str,
    "difference": float,
    "difference_low": float,
    "difference_high": float,
    "model": str,
    "position": int,
    "window_before_hours": float,
    "window_after_hours": float,
    "population": str,
    "sample_size": int,
    "event_percent": int,
    "scaling": str,
    "sampled_n": int,
    "sampled_events": int,
    "features": int,
}


@dataclass(frozen=True)
class ExperimentResult:
    metrics: MetricResults
    feature_count: int


def build_rows(
    grid_points: Sequence[GridPoint], results: Mapping[GridPoint, ExperimentResult], model: str
) -> Iterator[Row]:
    results_by_setting = {
        (grid_point.analysis, grid_point.setting): result for grid_point, result in results.items()
    }
    for position, grid_point in enumerate(grid_points, start=1):
        result = results.get(grid_point)
        common_columns = _describe_grid_point(grid_point) | {"model": model, "position": position}
        if result is None:
            common_columns["reason"] = grid_point.skip_reason
            yield from (common_columns | {"metric": metric} for metric in METRICS)
            continue
        reference = results_by_setting.get((grid_point.analysis, grid_point.reference or ""))
        for metric in METRICS:
            row = common_columns | {"metric": metric, "features": result.feature_count}
            row |= get_metric_counts(result.metrics.counts, metric)
            if reference:
                row["reference"] = grid_point.reference
            if reference and reference is not result:
                difference = result.metrics.estimate_difference(reference.metrics, metric)
                row |= {
                    "difference": difference.value,
                    "difference_low": difference.ci_low,
                    "difference_high": difference.ci_high,
                }
            yield row | vars(result.metrics.estimate_metric(metric))


def _describe_grid_point(grid_point: GridPoint) -> Row:
    window, labels = grid_point.window, grid_point.window.episodes.labels
    row = grid_point.extra_columns | {
        "analysis": grid_point.analysis,
        "setting": grid_point.setting,
        "window_before_hours": window.before_hours,
        "window_after_hours": window.after_hours,
        "scaling": grid_point.settings.scaling,
    }
    if window.reveals_outcome:
        return row
    event_people, non_event_people = window.episodes.count_people_by_class(grid_point.test_rows)
    return row | {
        "n": len(grid_point.test_rows),
        "events": labels[grid_point.test_rows].sum(),
        "people": count_people(window.episodes.person_ids[grid_point.test_rows]),
        "event_people": event_people,
        "non_event_people": non_event_people,
        "event_rate": labels[grid_point.test_rows].mean() if len(grid_point.test_rows) else None,
        "sampled_n": len(grid_point.sample_rows),
        "sampled_events": labels[grid_point.sample_rows].sum(),
    }
