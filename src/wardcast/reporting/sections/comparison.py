from wardcast.disclosure import SUPPRESSED
from wardcast.metrics.tables import Row
from wardcast.ml.ensemble_specs import ENSEMBLE
from wardcast.reporting.charts import Axis
from wardcast.reporting.results import Results

TITLE = "Against simpler models"
PAPER_METRICS = ("auroc", "average_precision", "mcc_f1", "f1", "balanced_accuracy", "accuracy")


def build_context(results: Results) -> Row | None:
    if not results.has_performance:
        return None
    models: list[Row] = [
        model
        | {
            "label": results.get_model_label(model["model"]),
            "estimates": estimates,
            "comparison": get_comparison(results, model["model"]),
        }
        for model in results.get_rows("models")
        if (estimates := results.get_estimates(model["model"])).get("auroc", SUPPRESSED) != SUPPRESSED
    ]
    models.sort(key=lambda model: -(model["estimates"]["auroc"]["value"] or 0))
    [ensemble], baselines, base_estimators = (
        [model for model in models if model["role"] == role] for role in (ENSEMBLE, "baseline", "member")
    )
    best_base_estimators = [
        model
        for model in base_estimators
        if model is next(other for other in base_estimators if other["learner"] == model["learner"])
    ]
    comparisons = [
        model["comparison"] for model in baselines + best_base_estimators if model["model"] != "prevalence"
    ]
    folds = {
        row["metric"]: row for row in results.get_rows("fold_summary", model=ENSEMBLE, split=results.split)
    }
    return {
        "metrics": PAPER_METRICS,
        "ensemble": ensemble,
        "baselines": baselines,
        "risk_models": [
            model
            for model in (ensemble, *baselines)
            if model["model"] != "prevalence" and model["estimates"]["observed_expected"]["value"] is not None
        ],
        "best_base_estimators": best_base_estimators,
        "base_estimators": base_estimators,
        "difference_axis": Axis.from_values(
            "", [0, *(row[column] for row in comparisons for column in ("ci_low", "ci_high"))]
        ),
        "folds": {
            name: SUPPRESSED if ensemble["estimates"][name] == SUPPRESSED else folds[name]
            for name in PAPER_METRICS
        },
        "strip_plots": {
            name: build_strip_plot([*base_estimators, *baselines, ensemble], name) for name in PAPER_METRICS
        },
    }


def get_comparison(results: Results, model: str) -> Row | None:
    return next(iter(results.get_rows("comparisons", metric="auroc", model=model, split=results.split)), None)


def build_strip_plot(models: list[Row], metric: str) -> Row:
    """Return the axis and points of a strip plot of `metric`. The prevalence model would distort the axis."""
    points = [
        (model["role"], model["label"], estimate["value"])
        for model in models
        if model["model"] != "prevalence"
        and (estimate := model["estimates"][metric]) != SUPPRESSED
        and estimate["value"] is not None
    ]
    return {"axis": Axis.from_values("", [value for *_, value in points]), "points": points}
