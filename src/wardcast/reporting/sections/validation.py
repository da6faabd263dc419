from wardcast.disclosure import SUPPRESSED
from wardcast.metrics.suppression import RowsByMetric
from wardcast.metrics.tables import Row
from wardcast.ml.ensemble_specs import ENSEMBLE
from wardcast.reporting.groups import get_groups
from wardcast.reporting.results import Results

TITLE = "Other dates and places"
SPLIT_LABELS = {
    "external": "External validation",
    "cv": "Cross-validation",
    "temporal": "Later dates",
    "site": "Sites left out",
    "holdout": "Locked holdout",
}


def build_context(results: Results) -> Row | None:
    if not results.has_performance:
        return None
    designs = []
    for split, label in SPLIT_LABELS.items():
        for auroc_row in results.get_rows("metrics", model=ENSEMBLE, split=split, metric="auroc"):
            designs.append(
                {"label": label, "estimates": results.get_estimates(split=split)}
                | results.get_counts(auroc_row)
            )

    sites, pool = get_groups(results, "site", "site")
    # Each site has its own fold unless there are more sites than folds.
    folds = results.get_rows("splits", split="site", is_done=True)
    site_count = len(sites) + (pool.group_count - 1 if pool else 0)
    return {
        "designs": designs,
        "site_count": site_count,
        "site_folds": [get_site_fold(results, fold) for fold in folds] if site_count > len(folds) else [],
        "sites": {site: suppress_estimates(results, rows) for site, rows in sites.items()}
        if len(sites) > 1
        else {},
        "has_unknown_sites": bool(
            folds and results.get_rows("fairness", split=results.split, attribute="site", level="unknown")
        ),
        "cutoff_dates": [row["cut_on"] for row in results.get_rows("splits", split="temporal", is_done=True)],
    }


def get_site_fold(results: Results, fold: Row) -> Row:
    rows = results.get_rows("fold_metrics", model=ENSEMBLE, split="site", fold=fold["fold"])
    estimates = {row["metric"]: row for row in rows}
    is_small = results.policy.is_small(estimates["auroc"]["people"])
    label = f"Fold {fold['fold']}" + ("" if is_small else f": {fold['site']}")
    return {"label": label, "estimates": suppress_estimates(results, estimates)} | results.get_counts(
        estimates["auroc"]
    )


def suppress_estimates(results: Results, rows: RowsByMetric) -> RowsByMetric:
    """Suppress all `rows` if a class is small. Threshold-free metrics disclose no confusion counts."""
    return dict.fromkeys(rows, SUPPRESSED) if results.policy.has_small_class(rows["auroc"]) else rows
