"""Selects the thresholds at which the report and the export show a model's confusion counts."""

from wardcast.disclosure import INTERNAL
from wardcast.metrics.tables import Row
from wardcast.reporting.results import Results

# The rows of `decisions` at one threshold, by metric.
type OperatingPoint = dict[str, Row]


def get_band_edges(results: Results, model: str) -> list[float]:
    bands = results.get_rows("calibration", model=model, split=results.split, kind="band")
    return sorted(band["risk_from"] for band in bands if band["risk_from"])


def get_operating_points(results: Results, model: str) -> dict[float, OperatingPoint]:
    points: dict[float, OperatingPoint] = {}
    for row in results.get_rows("decisions", model=model, split=results.split):
        if row["is_shareable"] or results.policy == INTERNAL:
            points.setdefault(row["threshold"], {})[row["metric"]] = row
    return dict(sorted(points.items()))
