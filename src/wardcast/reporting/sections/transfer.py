from wardcast.disclosure import SUPPRESSED
from wardcast.metrics.tables import Row
from wardcast.ml.ensemble_specs import ENSEMBLE
from wardcast.reporting.results import Results

TITLE = "The model at this site"
MAX_MONTHS = 24


def build_context(results: Results) -> Row | None:
    if not (stored_models := results.get_rows("stored_models", role="used")):
        return None
    rows = get_drift_rows(results)
    overall_rows = [row for row in rows if row["month"] is None]
    months = [
        row
        | {
            "drifted_variables": sorted(
                {other["variable"] for other in rows if has_drifted(other, row["month"])}
            )
        }
        for row in rows
        if row["month"] and row["aggregate"] == "score" and row["status"] != "not_applicable"
    ]
    model_labels = {ENSEMBLE: "As stored", "ensemble_recalibrated": "Recalibrated here"}
    return {
        "model": stored_models[0],
        "training_n": results.policy.round_count(stored_models[0]["training_n"]),
        "recalibrated": next(iter(results.get_rows("stored_models", role="recalibrated")), None),
        "calibrations": {
            label: estimates
            for model, label in model_labels.items()
            if (estimates := results.get_estimates(model))
        },
        "risk": next((row for row in overall_rows if row["aggregate"] == "score"), None),
        "inputs": sorted(
            (row for row in overall_rows if row["aggregate"] != "score" and not is_level(row)),
            key=lambda row: (row["status"] in ("stable", "not_applicable"), row["variable"]),
        ),
        "categories": sorted(
            {row["variable"] for row in overall_rows if is_level(row) and has_drifted(row, None)}
        ),
        "months": sorted(months, key=lambda row: row["month"])[-MAX_MONTHS:],
    }


def get_drift_rows(results: Results) -> list[Row]:
    """Return the drift rows with rounded counts and fractions.

    Exact values would allow subtraction: months sum to the total, and levels to their categorical variable.
    """
    rows, is_small = [], results.policy.is_small
    for row in results.get_cohort_rows("drift"):
        has_small_partition = is_small(row["recorded_people"], row["unrecorded_people"])
        is_count = row["aggregate"] == "count"
        suppresses_values = (
            is_level(row)
            or is_small(row["people"], row["recorded_people"])
            or (is_count and has_small_partition)
        )
        format_specs = {"mean": ".3g", "shift": ".1f", "psi": ".2f"}
        rows.append(
            {name: row[name] for name in ("month", "variable", "aggregate", "status")}
            | {
                "n": results.policy.round_count(row["n"], row["people"]),
                "missing_share": SUPPRESSED
                if has_small_partition or is_small(row["people"])
                else round_fraction(row["missing_share"]),
                "training_missing_share": round_fraction(row["training_missing_share"]),
                "training_mean": float(f"{row['training_mean']:.3g}"),
            }
            | {
                name: SUPPRESSED if suppresses_values else row[name] and float(format(row[name], format_spec))
                for name, format_spec in format_specs.items()
            }
        )
    return rows


def round_fraction(fraction: float) -> float:
    return round(fraction * 20) / 20


def is_level(row: Row) -> bool:
    return bool(row["aggregate"].startswith("is_"))


def has_drifted(row: Row, month: object) -> bool:
    return bool(row["month"] == month and row["status"].endswith(("drifted", "absent")))
