from wardcast.metrics.tables import Row
from wardcast.reporting.charts import Axis
from wardcast.reporting.results import Results

TITLE = "What drives the risk"
MAX_ROWS = 12


def build_context(results: Results) -> Row | None:
    if not results.has_performance:
        return None
    variables = sorted(results.get_rows("variable_importance"), key=lambda row: -row["importance"])[:MAX_ROWS]
    nonzero_weights = sorted(
        (row for row in results.get_rows("member_weights") if row["weight"]), key=lambda row: -row["weight"]
    )
    return {
        "variables": [row | {"meaning": results.get_variable_meaning(row["variable"])} for row in variables],
        "axis": Axis.from_values(
            "", [0, *(row[column] for row in variables for column in ("ci_low", "ci_high"))]
        ),
        "base_estimators": [
            (results.get_model_label(row["model"]), row["weight"]) for row in nonzero_weights[:MAX_ROWS]
        ],
        "used_count": len(nonzero_weights),
        "fitted_count": len(results.get_rows("member_weights")),
    }
