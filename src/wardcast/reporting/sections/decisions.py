import numpy as np

from wardcast.disclosure import INTERNAL
from wardcast.metrics.tables import Row
from wardcast.ml.ensemble_specs import ENSEMBLE
from wardcast.ml.supplied_scores import RECALIBRATED_SUFFIX
from wardcast.reporting.charts import Axis, Chart, Point, Series
from wardcast.reporting.operating_points import get_band_edges, get_operating_points
from wardcast.reporting.results import Results
from wardcast.reporting.sections.curves import get_css_classes
from wardcast.reporting.smoothing import smooth_net_benefit

TITLE = "What acting on it would mean"
POINTS_PER_LINE = 61


def build_context(results: Results) -> Row | None:
    if not results.has_performance:
        return None
    points = get_operating_points(results, ENSEMBLE)
    css_classes = get_risk_models(results)
    # Net benefit depends on the event rate, so a score with missing values is compared on the episodes that
    # have it.
    whole_cohort_models = {
        model: css_class
        for model, css_class in css_classes.items()
        if results.is_whole_cohort(results.get_estimates(model)["auroc"])
    }
    return {
        "estimates": results.get_estimates(),
        "thresholds": {edge: points[edge] for edge in get_band_edges(results, ENSEMBLE)},
        "decision_curve": build_decision_curve(results, ENSEMBLE, whole_cohort_models),
        "partial_curves": [
            build_decision_curve(results, model, {ENSEMBLE: "main", model: css_class})
            for model, css_class in css_classes.items()
            if model not in whole_cohort_models
        ],
    }


def get_risk_models(results: Results) -> dict[str, str]:
    """Return each drawn model's CSS class. A score that is not a risk is replaced by its recalibration."""
    css_classes = {}
    for model, css_class in get_css_classes(results).items():
        for name in (model, model + RECALIBRATED_SUFFIX):
            if results.get_rows("decisions", model=name, split=results.split):
                css_classes[name] = css_class
                break
    return css_classes


def build_decision_curve(results: Results, population_model: str, css_classes: dict[str, str]) -> Row:
    """Build the chart of the models in `css_classes`, on the episodes that `population_model` scores."""
    auroc_row, alert_threshold = (
        results.get_estimates(population_model)["auroc"],
        results.get_row("fits")["threshold"],
    )
    event_rate = auroc_row["events"] / auroc_row["n"]
    if population_model != ENSEMBLE and results.policy != INTERNAL:
        # The exact rate would disclose the outcomes of the episodes that lack the score.
        event_rate = float(f"{event_rate:.2g}")
    x_axis = Axis.from_values(
        "Risk at which one would act",
        [0, min(max(4 * event_rate, 1.2 * alert_threshold), 1)],
        is_percent=True,
    )
    positive_axis = Axis.from_values("Net benefit per 1,000", [0, 1000 * event_rate])
    y_axis = Axis(positive_axis.title, -positive_axis.step, positive_axis.high, positive_axis.step)

    grid = np.linspace(0, min(x_axis.high, 0.999), POINTS_PER_LINE).tolist()
    series = [
        Series(
            "line",
            "threshold",
            [(alert_threshold, y_axis.low), (alert_threshold, y_axis.high)],
            "Alert threshold",
        ),
        Series("line", "ink", [(0, 0), (1, 0)], "Act on nobody"),
        Series(
            "line",
            "guide",
            [(threshold, 1000 * (event_rate - threshold) / (1 - threshold)) for threshold in grid],
            "Act on everybody",
        ),
    ]
    omitted_labels = []
    for model, css_class in reversed(css_classes.items()):
        source_model, column = (population_model, "ensemble_value") if model == ENSEMBLE else (model, "value")
        line = get_benefit_line(results, source_model, column, event_rate, x_axis.high)
        label = results.get_model_label(model)
        if line:
            series.append(Series("line", css_class, line, label))
        elif source_model == model:
            rows = [point["net_benefit"] for point in get_operating_points(results, model).values()]
            series.append(
                Series("dots", css_class, [(row["threshold"], 1000 * row["value"]) for row in rows], label)
            )
        omitted_labels += [label] * (not line)

    if population_model == ENSEMBLE:
        points = get_operating_points(results, ENSEMBLE)
        rows = [points[edge]["net_benefit"] for edge in get_band_edges(results, ENSEMBLE)]
        interval_points = [
            (row["threshold"], 1000 * row[bound])
            for row in rows
            if row["ci_low"] is not None
            for bound in ("ci_low", "ci_high")
        ]
        series.insert(0, Series("whiskers", "main", interval_points))
    title = (
        "Decision curve" if population_model == ENSEMBLE else "Decision curve, where the score was supplied"
    )
    return {
        "chart": Chart(title, x_axis, y_axis, series),
        "omitted_labels": omitted_labels,
        "counts": results.get_counts(auroc_row),
    }


def get_benefit_line(
    results: Results, model: str, column: str, event_rate: float, max_threshold: float
) -> list[Point] | None:
    """Return net benefit per 1,000 up to `max_threshold`, from `column` of `model` in `decisions`."""
    rows = results.get_rows("decisions", model=model, split=results.split, metric="net_benefit")
    points = [
        (0, 1000 * event_rate),
        *sorted(
            (row["threshold"], 1000 * row[column]) for row in rows if row["threshold"] <= max_threshold + 1e-9
        ),
    ]
    if results.policy == INTERNAL:
        return points
    thresholds, benefits = np.array(points).T
    fit = smooth_net_benefit(thresholds, benefits, rows[0]["event_people"])
    grid = np.linspace(0, thresholds[-1], POINTS_PER_LINE)
    return None if fit is None else list(zip(grid.tolist(), fit(np.sqrt(grid)).tolist(), strict=True))
