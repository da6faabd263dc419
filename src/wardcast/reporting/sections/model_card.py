from wardcast.metrics.tables import Row
from wardcast.reporting.results import Results

TITLE = "Model card"


def build_context(results: Results) -> Row:
    year_rows = results.get_rows("baseline_table", characteristic="year", outcome="all")
    years = sorted(row["level"] for row in year_rows if not results.policy.is_small(row["people"]))
    return {
        "estimates": results.get_estimates() if results.has_performance else None,
        "years": years,
        "site_count": len(
            {row["level"] for row in results.get_cohort_rows("baseline_table", characteristic="site")}
            - {"unknown"}
        ),
        "recorded_variable_count": sum(1 for row in results.get_rows("variable_coverage") if row["measured"]),
        "base_estimator_count": len(results.get_rows("models", role="member")),
        "baselines": [
            results.get_model_label(row["model"]) for row in results.get_rows("models", role="baseline")
        ],
        "choices": {
            row["step"]: row["choice"]
            for row in results.get_rows("fit_choices", split="final", subject="ensemble")
        },
        "limitations": [row["message"] for row in results.get_rows("warnings") if row["severity"] != "note"],
    }
