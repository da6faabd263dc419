from wardcast.disclosure import SUPPRESSED, Policy
from wardcast.experiments.findings import group_by_setting
from wardcast.formatting import format_name
from wardcast.metrics.suppression import RowsByMetric, suppress_small_counts
from wardcast.metrics.tables import Row
from wardcast.reporting.charts import Axis, Chart, LogAxis, Point, Series
from wardcast.reporting.results import Results

TITLE = "Study design"
RATIO_CSS_CLASSES = {"mcc_f1": "ink", "average_precision": "other", "accuracy": "comparator", "auroc": "main"}


def build_context(results: Results) -> Row | None:
    summary = {row["analysis"]: row for row in results.get_rows("design_summary")}
    if not summary:
        return None
    grid_points = {name: group_by_setting(results.get_rows("design_metrics"), name) for name in summary}
    auroc_rows = {
        name: [estimates["auroc"] for estimates in points.values()] for name, points in grid_points.items()
    }
    policy = results.policy
    context: Row = {"summary": summary}
    if "window" in grid_points:
        context["grids"] = build_heat_maps(auroc_rows["window"], policy)
    if "sample_size" in grid_points:
        context["learning_curve"] = build_learning_curve(
            auroc_rows["sample_size"], summary["sample_size"]["riley_minimum"], policy
        )
    if "class_ratio" in grid_points:
        context["ratios"] = {
            name: suppress_small_counts(estimates, policy)
            for name, estimates in grid_points["class_ratio"].items()
        }
        context["ratio_chart"] = build_ratio_chart(list(context["ratios"].values()))
        context["ratio_sample_size"] = policy.round_count(max(row["n"] for row in auroc_rows["class_ratio"]))
    if "scaling" in grid_points:
        context["scalings"] = {
            name: suppress_small_counts(estimates, policy)
            for name, estimates in grid_points["scaling"].items()
        }
        context["scaling_axis"] = Axis.from_values(
            "AUROC", get_axis_values(auroc_rows["scaling"], policy) or [0.5, 1]
        )
    return context


def is_reportable(row: Row, policy: Policy) -> bool:
    return row["value"] is not None and not policy.has_small_class(row)


def get_axis_values(rows: list[Row], policy: Policy) -> list[float | None]:
    return [
        row[column] for row in rows if is_reportable(row, policy) for column in ("value", "ci_low", "ci_high")
    ]


def build_heat_maps(rows: list[Row], policy: Policy) -> dict[str, dict[float, dict[float, Row]]]:
    """Return the cells by population, window_before_hours and window_after_hours.

    Counts are rounded, because two of them can differ by a small count.
    """
    color_scale = Axis.from_values("AUROC", [row["value"] for row in rows if is_reportable(row, policy)])
    grids: dict[str, dict[float, dict[float, Row]]] = {}
    for row in rows:
        cell = {"note": SUPPRESSED if row["value"] is not None else row["reason"]}
        if is_reportable(row, policy):
            cell = row | {
                "note": None,
                "n": policy.round_count(row["n"]),
                "intensity": color_scale.normalize(row["value"]),
            }
        grid_row = grids.setdefault(row["population"], {}).setdefault(row["window_before_hours"], {})
        grid_row[row["window_after_hours"]] = cell
    return grids


def build_learning_curve(rows: list[Row], riley_minimum: int | None, policy: Policy) -> Chart | None:
    if not (rows := [row for row in rows if is_reportable(row, policy)]):
        return None
    interval_rows = [row for row in rows if row["ci_low"] is not None]

    def get_points(rows: list[Row], column: str) -> list[Point]:
        return [(row["sampled_n"], row[column]) for row in rows]

    y_axis = Axis.from_values("AUROC", get_axis_values(rows, policy))
    series = [
        Series(
            "area", "main", get_points(interval_rows, "ci_low") + get_points(interval_rows[::-1], "ci_high")
        ),
        Series("line", "main", get_points(rows, "value")),
        Series("dots", "main", get_points(rows, "value")),
    ]
    if riley_minimum:
        series.append(
            Series(
                "line",
                "guide",
                [(riley_minimum, y_axis.low), (riley_minimum, y_axis.high)],
                "Riley’s minimum",
            )
        )
    sizes = [size for item in series for size, _ in item.points]
    return Chart("Learning curve", LogAxis.from_range("Episodes in the sample", sizes), y_axis, series)


def build_ratio_chart(grid_points: list[RowsByMetric]) -> Chart | None:
    def get_points(metric: str) -> list[Point]:
        rows = (estimates[metric] for estimates in grid_points if estimates[metric] != SUPPRESSED)
        return [(1 - row["event_percent"] / 100, row["value"]) for row in rows if row["value"] is not None]

    if not (fractions := [fraction for fraction, _ in get_points("auroc")]):
        return None
    series = [Series("line", "guide", [(0, 0), (1, 1)], "Accuracy of flagging nobody")]
    for metric, css_class in RATIO_CSS_CLASSES.items():
        series += [
            Series("line", css_class, get_points(metric), format_name(metric)),
            Series("dots", css_class, get_points(metric)),
        ]
    x_axis = Axis.from_values("Episodes without the outcome", fractions, is_percent=True)
    return Chart("Metrics as events grow rare", x_axis, Axis("Value", 0, 1, 0.2), series)
