from collections import Counter

from wardcast.disclosure import INTERNAL, SUPPRESSED, Policy
from wardcast.metrics.tables import Row
from wardcast.reporting.results import Results

TITLE = "Data audit"


def build_context(results: Results) -> Row:
    policy = results.policy
    row_counts: Counter[str] = Counter()
    for row in results.get_rows("ledger"):
        row_counts["Used" if row["disposition"] == "used" else row["meaning"]] += row["row_count"]
    checks = results.get_rows("quality_checks")
    coverage = results.get_cohort_rows("variable_coverage")
    return {
        # Suppressed counts are sorted last and by name, so that their order discloses nothing.
        "ledger": [
            (meaning, policy.round_count(count))
            for meaning, count in sorted(
                row_counts.items(), key=lambda item: (-item[1] * (not policy.is_small(item[1])), item[0])
            )
        ],
        "status_counts": Counter(check["status"] for check in checks),
        "failed_checks": [
            (check["check_name"], check["source_table"], policy.round_count(check["violations"]))
            for check in checks
            if check["status"] == "failed"
        ],
        "coverage": sorted(
            (describe_coverage(row, policy) for row in coverage if row["measured"]),
            key=lambda row: (-row["fraction"], row["variable"]),
        ),
        "absent_variables": [row["variable"] for row in coverage if not row["measured"]],
        "variable_warnings": [
            row["message"] for row in results.get_rows("warnings") if row["kind"].startswith("variable_")
        ],
    }


def describe_coverage(row: Row, policy: Policy) -> Row:
    is_small_cohort = row["people"] < 100 and policy != INTERNAL
    if policy.is_small(row["measured_people"], row["missing_people"]):
        is_rare = policy.is_small(row["measured_people"])
        label = SUPPRESSED if is_small_cohort else "few" if is_rare else "nearly all"
        return {"variable": row["variable"], "fraction": float(label == "nearly all"), "label": label}
    # In a small cohort, percentages with two digits would determine the cohort's size.
    fraction = round(row["coverage"], 1 if is_small_cohort else 2)
    return {"variable": row["variable"], "fraction": fraction, "label": f"{fraction:.0%}"}
