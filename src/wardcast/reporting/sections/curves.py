import numpy as np

from wardcast.disclosure import INTERNAL
from wardcast.metrics.tables import Row
from wardcast.ml.arrays import Floats
from wardcast.ml.ensemble_specs import ENSEMBLE
from wardcast.reporting.charts import Axis, Chart, Point, Series, build_percent_axis
from wardcast.reporting.results import Results
from wardcast.reporting.smoothing import RankingCurve, smooth_ranking

TITLE = "How well it predicts"
# The minimum arc length between drawn points, as a fraction of an axis.
RESOLUTION = 0.002


def build_context(results: Results) -> Row | None:
    if not results.has_performance:
        return None
    estimates = results.get_estimates()
    event_rate = estimates["auroc"]["events"] / estimates["auroc"]["n"]
    css_classes = get_css_classes(results)
    curves = {model: get_curves(results, model) for model in css_classes}

    def build_chart(metric: str, title: str, x: Axis, y: Axis, reference_line: list[Point]) -> Row:
        series, omitted_labels = [Series("line", "guide", reference_line)], list[str]()
        for model, css_class in reversed(css_classes.items()):
            (exact, curve), label = curves[model], results.get_model_label(model)
            value = results.get_estimates(model)[metric]["value"]
            if curve and curve.agrees_with(exact, metric):
                points = downsample_points(*curve.get_coordinates(metric))
                series.append(Series("line", css_class, points, f"{label}: {value:.2f}"))
            else:
                omitted_labels.insert(0, label)
        return {"chart": Chart(title, x, y, series), "omitted_labels": omitted_labels}

    recall_axis, false_positive_axis = (
        build_percent_axis("Cases flagged (sensitivity)"),
        build_percent_axis("Non-cases flagged"),
    )
    precision_axis = build_percent_axis("Flags that are right (precision)")
    return {
        "estimates": estimates,
        "roc": build_chart("auroc", "ROC curve", false_positive_axis, recall_axis, [(0, 0), (1, 1)]),
        "precision_recall": build_chart(
            "average_precision",
            "Precision and recall",
            recall_axis,
            precision_axis,
            [(0, event_rate), (1, event_rate)],
        ),
        "mcc_f1": build_chart(
            "mcc_f1", "MCC-F1 curve", Axis("F1", 0, 1, 0.2), Axis("Normalised MCC", 0.4, 1, 0.1), []
        ),
        "calibration": build_calibration_chart(results),
        "partial_models": [
            results.get_model_label(model)
            for model in css_classes
            if not results.is_whole_cohort(results.get_estimates(model)["auroc"])
        ],
    }


def get_css_classes(results: Results) -> dict[str, str]:
    """Return the CSS class of each model that is drawn."""
    css_classes = {ENSEMBLE: "main"}
    for model, css_class in ((results.statement["strongest_baseline"], "comparator"), ("saps2", "other")):
        auroc = results.get_estimates(model or "").get("auroc")
        if model != "prevalence" and isinstance(auroc, dict) and auroc["value"] is not None:
            css_classes.setdefault(model, css_class)
    return css_classes


def get_curves(results: Results, model: str) -> tuple[RankingCurve, RankingCurve | None]:
    """Return the exact curve, and the curve that `results.policy` allows to be drawn, if any."""
    counts = results.filter_table("curves", model=model, split=results.split).order("threshold desc").df()
    exact = RankingCurve(counts["tp"].to_numpy(float), counts["fp"].to_numpy(float))
    if results.policy == INTERNAL:
        return exact, exact
    auroc_row = results.get_estimates(model)["auroc"]
    return exact, smooth_ranking(exact, min(auroc_row["event_people"], auroc_row["non_event_people"]))


def downsample_points(x: Floats, y: Floats) -> list[Point]:
    distances = np.append(0, np.hypot(np.diff(x), np.diff(y)).cumsum())
    indexes = np.union1d(np.unique(distances // RESOLUTION, return_index=True)[1], [len(x) - 1])
    return list(zip(x[indexes].tolist(), y[indexes].tolist(), strict=True))


def build_calibration_chart(results: Results) -> Chart:
    rows = results.get_rows("calibration", model=ENSEMBLE, split=results.split)
    rows = sorted((row for row in rows if row["ci_low"] is not None), key=lambda row: row["risk"])
    band_rows, smoothed_rows = ([row for row in rows if row["kind"] == kind] for kind in ("band", "smooth"))
    axis_values = [0, *(row[column] for row in rows for column in ("risk", "ci_high"))]

    def get_points(rows: list[Row], *columns: str) -> list[Point]:
        return [(row["risk"], row[column]) for row in rows for column in columns]

    return Chart(
        "Calibration",
        Axis.from_values("Predicted risk", axis_values, is_percent=True),
        Axis.from_values("Observed rate", axis_values, is_percent=True),
        [
            Series(
                "area",
                "main",
                get_points(smoothed_rows, "ci_low") + get_points(smoothed_rows[::-1], "ci_high"),
            ),
            Series("line", "guide", [(0, 0), (1, 1)], "Perfect"),
            Series("line", "main", get_points(smoothed_rows, "value"), "Smoothed"),
            Series("whiskers", "ink", get_points(band_rows, "ci_low", "ci_high")),
            Series("dots", "ink", get_points(band_rows, "value"), "Bands of risk"),
        ],
    )
