"""Exports a site's aggregate results for a multi-site study, with the report's suppression rules.

One recipient may have both the CSV files and the report, so both use the same suppression functions.
"""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import duckdb

from wardcast.disclosure import SUPPRESSED
from wardcast.exceptions import ValidationError
from wardcast.metrics.tables import Relation, Row, StudyMetadata, read_studies
from wardcast.ml.ensemble_specs import ENSEMBLE
from wardcast.reporting.export_validation import validate_cohort_differences, validate_lineage
from wardcast.reporting.operating_points import get_operating_points
from wardcast.reporting.results import Results
from wardcast.reporting.sections import cohort, fairness, transfer

ESTIMATE_COLUMNS = ("value", "ci_low", "ci_high")
DECIMAL_PLACES = 4
PRIMARY_METRICS = ("auroc", "average_precision", "calibration_slope", "observed_expected")
# Matches where a spreadsheet would parse a formula. Some locales also split cells at a semicolon or tab.
FORMULA_START = re.compile(r"(?:^|(?<=[;\t\r\n]))(?=[\s\"]*[-+=@－＋＝＠])")


def export_results(database_path: Path, directory: Path, study_names: Sequence[str] = ()) -> str:
    """Write CSV files to `directory` for the studies in `study_names`, or for all if it is empty."""
    if not database_path.is_file():
        raise ValidationError(
            f"{database_path} does not exist. Run dbt build first, or set --database to the results file."
        )
    if directory.exists() and (not directory.is_dir() or any(directory.iterdir())):
        raise ValidationError(f"{directory} already exists and is not an empty directory. Specify a new one.")
    try:
        with duckdb.connect(database_path, read_only=True) as session:
            validate_lineage(session, database_path)
            table_names = session.sql(
                "select table_name from duckdb_tables() where schema_name = 'main'"
            ).fetchall()
            tables = {name: session.sql(f'from main."{name}"') for (name,) in table_names}
            study_results = [
                Results(study, tables) for study in select_studies(tables["studies"], study_names)
            ]
            validate_cohort_differences(session, [results.study.name for results in study_results])
            rows_by_file = {
                name: [
                    {"study": results.study.name} | row
                    for results in study_results
                    for row in generate_rows(results)
                ]
                for name, generate_rows in ROW_GENERATORS.items()
            }
    except KeyError as error:
        raise ValidationError(
            f"{database_path} has no {error}, so it is not the result of a whole dbt build."
        ) from None
    except (duckdb.IOException, duckdb.CatalogException) as error:
        raise ValidationError(f"{database_path} cannot be read: {error}") from None

    directory.mkdir(parents=True, exist_ok=True)
    for name, rows in rows_by_file.items():
        if rows:
            with open(directory / f"{name}.csv", "w", newline="", encoding="utf-8") as file:
                writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
                writer.writeheader()
                writer.writerows(
                    {column: escape_formula(value) for column, value in row.items()} for row in rows
                )
    return f"Wrote aggregate results to {directory}. Review them before you share them."


def select_studies(studies: Relation, names: Sequence[str]) -> list[StudyMetadata]:
    studies_by_name = {study.name: study for study in read_studies(studies)}
    if unknown_names := [name for name in names if name not in studies_by_name]:
        raise ValidationError(
            f"there is no study {unknown_names[0]}. The studies are: {', '.join(studies_by_name)}."
        )
    return [study for name, study in studies_by_name.items() if not names or name in names]


def escape_formula(value: object) -> object:
    return FORMULA_START.sub("'", value) if isinstance(value, str) else value


def generate_study_rows(results: Results) -> Iterator[Row]:
    study, attrition = results.get_row("studies"), cohort.get_attrition(results)
    yield {name: study[name] for name in ("anchor_in_words", "window_after_hours", "outcome_in_words")} | {
        "model_version": results.get_row("fits")["model_version"],
        "split": results.split,
        "candidates": attrition["start"],
        "labelled": attrition["labelled"],
        "is_synthetic": study["is_synthetic"],
        "statement": results.statement["statement"],
        "labelled_people": attrition["labelled_people"],
    }


def generate_attrition_rows(results: Results) -> Iterator[Row]:
    for step in cohort.get_attrition(results)["steps"]:
        yield {"reason": step["meaning"], "removed": step["removed"]}


def generate_metric_rows(results: Results) -> Iterator[Row]:
    """Yield the metrics of the ensemble on every split, and of the baselines on the main split."""
    if not results.has_performance:
        return
    exported_models = {row["model"] for row in results.get_rows("models") if row["role"] != "member"}
    for auroc_row in results.get_rows("metrics", metric="auroc"):
        model, split = auroc_row["model"], auroc_row["split"]
        if model != ENSEMBLE and (model not in exported_models or split != results.split):
            continue
        is_whole_cohort, counts = results.is_whole_cohort(auroc_row), results.get_counts(auroc_row)
        for metric, estimate in results.get_estimates(model, split).items():
            if is_whole_cohort or metric in PRIMARY_METRICS:
                rounded = _round_estimate(estimate, DECIMAL_PLACES if is_whole_cohort else 2)
                yield {"model": model, "split": split, "metric": metric} | rounded | counts


def generate_calibration_rows(results: Results) -> Iterator[Row]:
    rows = (
        results.get_rows("calibration", model=ENSEMBLE, split=results.split)
        if results.has_performance
        else []
    )
    for row in sorted(rows, key=lambda row: (row["kind"], row["risk"])):
        if row["ci_low"] is not None:
            yield {"kind": row["kind"], "risk": round(row["risk"], DECIMAL_PLACES)} | _round_estimate(row)


def generate_decision_rows(results: Results) -> Iterator[Row]:
    points = get_operating_points(results, ENSEMBLE) if results.has_performance else {}
    for threshold, point in points.items():
        for metric in ("sensitivity", "specificity", "ppv", "npv", "net_benefit"):
            yield {"threshold": threshold, "metric": metric} | _round_estimate(point[metric])


def generate_group_rows(results: Results) -> Iterator[Row]:
    for attribute in (fairness.build_context(results) or {}).get("attributes", ()):
        for level, group in attribute["groups"].items():
            counts = {name: group[name] for name in ("n", "events", "people")}
            for metric, estimate in group.items():
                if metric not in counts:
                    # The suppression rules assume that rates are rounded to whole percentages.
                    row = {"attribute": attribute["name"], "level": level, "metric": metric}
                    yield row | _round_estimate(estimate, digits=2) | counts


def generate_drift_rows(results: Results) -> Iterator[Row]:
    """Omit months with too few episodes, because they would disclose the dates of those stays."""
    return (
        row
        for row in transfer.get_drift_rows(results)
        if row["month"] is None or row["status"] != "not_applicable"
    )


def generate_warning_rows(results: Results) -> Iterator[Row]:
    return (
        {name: row[name] for name in ("severity", "kind", "message")} for row in results.get_rows("warnings")
    )


def _round_estimate(estimate: Row | str, digits: int = DECIMAL_PLACES) -> Row:
    if isinstance(estimate, str):
        return dict.fromkeys(ESTIMATE_COLUMNS, SUPPRESSED)
    return {name: estimate[name] and round(estimate[name], digits) for name in ESTIMATE_COLUMNS}


# Each key is the stem of a CSV file's name.
ROW_GENERATORS: dict[str, Callable[[Results], Iterator[Row]]] = {
    "studies": generate_study_rows,
    "attrition": generate_attrition_rows,
    "metrics": generate_metric_rows,
    "calibration": generate_calibration_rows,
    "decisions": generate_decision_rows,
    "groups": generate_group_rows,
    "drift": generate_drift_rows,
    "warnings": generate_warning_rows,
}
