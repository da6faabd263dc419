from wardcast.metrics.tables import Row
from wardcast.reporting.results import Results

TITLE = "Summary"


def build_context(results: Results) -> Row:
    baseline = results.statement["strongest_baseline"]
    has_performance = results.has_performance
    comparisons = results.get_rows("comparisons", model=baseline, split=results.split, metric="auroc")
    return {
        "estimates": results.get_estimates() if has_performance else None,
        "holdout": results.get_estimates(split="holdout").get("auroc"),
        "split": results.split,
        "comparison": comparisons[0] if comparisons and has_performance else None,
        "baseline_label": baseline and results.get_model_label(baseline),
        "baseline_calibration": results.get_estimates(baseline or "").get("observed_expected"),
        "site": results.get_estimates(split="site").get("auroc"),
        "temporal": results.get_estimates(split="temporal").get("auroc"),
        "warnings": results.get_rows("warnings"),
        "statement": results.statement["statement"],
    }
