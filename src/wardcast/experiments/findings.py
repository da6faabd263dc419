"""Summarizes each analysis as text. Reports quote the text, so it must not depend on a suppressed value."""

from collections.abc import Callable, Iterable

from wardcast.config import DesignSettings, SampleSizeSettings
from wardcast.disclosure import SHAREABLE, SUPPRESSED
from wardcast.experiments import riley
from wardcast.formatting import format_name, format_number
from wardcast.metrics.suppression import RowsByMetric, suppress_small_counts
from wardcast.metrics.tables import Columns, Row

COLUMNS: Columns = {
    "analysis": str,
    "model": str,
    "suggested_setting": str,
    "finding": str,
    "caution": str,
    "riley_minimum": int,
    "riley_parameters": int,
    "riley_r_squared": float,
    "design": str,
}
# A smaller difference in AUROC is treated as negligible.
AUROC_TOLERANCE = 0.01
CAUTION = (
    "These analyses use the same people as the study's own cross-validation. A setting chosen from them"
    " will look better there than it is, so it needs fresh validation: on a locked holdout, on later patients"
    " or at another site."
)
# Metrics that can improve only because the event rate falls. The value is the sign of an improvement.
PREVALENCE_SENSITIVE_METRICS = {"accuracy": 1, "specificity": 1, "npv": 1, "brier": -1}


def group_by_setting(metrics: Iterable[Row], analysis: str) -> dict[str, RowsByMetric]:
    """Return the rows of `analysis`, keyed by setting in grid order and then by metric."""
    points: dict[str, RowsByMetric] = {}
    for row in sorted(metrics, key=lambda row: row["position"]):
        if row["analysis"] == analysis:
            points.setdefault(row["setting"], {})[row["metric"]] = row
    return points


def summarize_analysis(metrics: list[Row], analysis: str, design: DesignSettings) -> Row:
    summarizers: dict[str, Callable[[list[RowsByMetric]], Row | None]] = {
        "window": summarize_windows,
        "sample_size": lambda points: summarize_sample_sizes(points, design.sample_size),
        "class_ratio": summarize_class_ratios,
        "scaling": summarize_scalings,
    }
    points = group_by_setting(metrics, analysis).values()
    fitted_points = [
        suppress_small_counts(point, SHAREABLE) for point in points if point["auroc"]["value"] is not None
    ]
    shareable_points = [point for point in fitted_points if point["auroc"] != SUPPRESSED]
    return summarizers[analysis](shareable_points) or {
        "finding": "Too few cells could be fitted, with enough of each outcome, to compare."
    }


def summarize_windows(points: list[RowsByMetric]) -> Row | None:
    common_rows = [point["auroc"] for point in points if point["auroc"]["population"] == "common"]
    if len(common_rows) < 2:
        return None
    worst, *_, best = sorted(common_rows, key=lambda row: row["value"])
    if best["ci_low"] is not None and best["ci_low"] <= 0.5:
        return {"finding": "No window predicts clearly better than chance."}
    earliest = min(
        (row for row in common_rows if row["value"] >= best["value"] - AUROC_TOLERANCE),
        key=lambda row: (row["window_after_hours"], row["window_before_hours"]),
    )
    finding = (
        f"On the episodes common to all windows, AUROC runs from {worst['value']:.3f}"
        f" ({_format_window(worst['setting'])}) to {best['value']:.3f} ({_format_window(best['setting'])})."
        f" The earliest and shortest window within {AUROC_TOLERANCE} of the best is"
        f" {_format_window(earliest['setting'])}."
    )
    if earliest["difference"] is not None:
        reference = _format_window(earliest["reference"])
        finding += f" Against {reference}, it changes AUROC by {_format_difference(earliest)}."
    return {"suggested_setting": earliest["setting"], "finding": finding}


def summarize_sample_sizes(
    points: list[RowsByMetric], options: SampleSizeSettings | bool | None
) -> Row | None:
    curve = [point["auroc"] for point in points]
    if not curve:
        return None
    *subsamples, full_sample = curve
    if full_sample["value"] <= 0.5 or (full_sample["ci_low"] or 1) <= 0.5 or not full_sample["features"]:
        return {"finding": "Even with all episodes the model is not clearly better than chance."}

    configured_count = options.parameters if isinstance(options, SampleSizeSettings) else None
    parameter_count = configured_count or full_sample["features"]
    r_squared = riley.compute_cox_snell(full_sample["value"], full_sample["event_rate"])
    min_size = max(riley.compute_min_sample_sizes(parameter_count, full_sample["event_rate"], r_squared))
    plateau = find_plateau(curve)
    small_samples = [row for row in subsamples if 2 * row["sampled_n"] <= full_sample["sampled_n"]]
    if plateau:
        finding = (
            f"The curve levels off at {plateau['sample_size']:,} episodes: from there on, AUROC is within"
            f" {AUROC_TOLERANCE} of the {full_sample['value']:.3f} that all episodes give."
        )
    elif small_samples:
        finding = (
            f"The curve has not levelled off: with {small_samples[-1]['sample_size']:,} episodes"
            f" instead of all, AUROC changes by {_format_difference(small_samples[-1])}."
        )
    else:
        finding = "No sample of at most half the episodes was fitted, so the curve cannot show a plateau."
    finding += (
        f" Riley's minimum for an unpenalised regression on {parameter_count:,} parameters is {min_size:,}"
        f" episodes, which the study {'meets' if full_sample['n'] >= min_size else 'does not meet'}."
    )
    return {
        "suggested_setting": plateau["setting"] if plateau else None,
        "finding": finding,
        "riley_minimum": min_size,
        "riley_parameters": parameter_count,
        "riley_r_squared": r_squared,
    }


def find_plateau(curve: list[Row]) -> Row | None:
    """Return the first row from which no value is more than AUROC_TOLERANCE below the last value of `curve`.

    Every curve converges to its last value, so the row must have at most half of the last row's sample size.
    """
    full_sample = curve[-1]
    for index, row in enumerate(curve):
        if 2 * row["sampled_n"] <= full_sample["sampled_n"] and all(
            later_row["value"] >= full_sample["value"] - AUROC_TOLERANCE for later_row in curve[index:]
        ):
            return row
    return None


def summarize_class_ratios(points: list[RowsByMetric]) -> Row | None:
    """Compare the first and last of `points`, which have the highest and the lowest event rate."""
    if len(points) < 2:
        return None
    first, last = points[0], points[-1]
    comparable_metrics = [
        name
        for name in first
        if all(point[name] != SUPPRESSED and point[name]["ci_low"] is not None for point in (first, last))
    ]
    changes = [
        f"{_format_metric_name(name)} from {first[name]['value']:.2f} to {last[name]['value']:.2f}"
        for name in ("auroc", "average_precision", "mcc_f1", "accuracy")
        if name in comparable_metrics
    ]
    inflated_metrics = [
        _format_metric_name(name)
        for name, improvement_sign in PREVALENCE_SENSITIVE_METRICS.items()
        if name in comparable_metrics and _compare_intervals(first[name], last[name]) == improvement_sign
    ]
    if not changes:
        return None
    finding = (
        f"Going from {first['auroc']['setting']} to {last['auroc']['setting']} takes {', '.join(changes)}."
    )
    if (
        inflated_metrics
        and "auroc" in comparable_metrics
        and _compare_intervals(first["auroc"], last["auroc"]) != 1
    ):
        finding += (
            " The model ranks no better, yet these clearly improve, and so mislead:"
            f" {', '.join(inflated_metrics)}."
        )
    return {"finding": finding}


def summarize_scalings(points: list[RowsByMetric]) -> Row | None:
    alternatives = [point["auroc"] for point in points if point["auroc"]["difference"] is not None]
    if not alternatives:
        return None
    reference = alternatives[0]["reference"]
    if all(row["difference"] == 0 for row in alternatives):
        return {"suggested_setting": reference, "finding": "Every scaling gives the same AUROC."}
    changes = ", ".join(f"{_format_difference(row)} with {row['setting']}" for row in alternatives)
    improvements = [row for row in alternatives if (row["difference_low"] or 0) > 0]
    best = max(improvements, key=lambda row: row["difference"])["setting"] if improvements else reference
    conclusion = f"The best is {best}." if improvements else f"None is clearly better than {reference}."
    return {
        "suggested_setting": best,
        "finding": f"Against the study's own scaling, {reference}, AUROC changes by {changes}. {conclusion}",
    }


def _compare_intervals(before: Row, after: Row) -> int:
    """Return 1 if the interval of `after` is above that of `before`, -1 if below, and 0 if they overlap."""
    return int(after["ci_low"] > before["ci_high"]) - int(after["ci_high"] < before["ci_low"])


def _format_difference(row: Row) -> str:
    value, low, high = (format_number(row[f"difference{suffix}"], "+.3f") for suffix in ("", "_low", "_high"))
    return value if row["difference_low"] is None else f"{value} ({low} to {high})"


def _format_window(setting: str) -> str:
    return setting.removesuffix(", common").replace(",", " to")


def _format_metric_name(metric: str) -> str:
    """Return the label of `metric` as it is capitalized in the middle of a sentence."""
    label = format_name(metric)
    return label if label.isupper() or metric == "brier" else label.lower()
