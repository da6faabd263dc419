"""Reads the accuracy and external validation tables from databases that `dbt build` has filled.

    python benchmarks/accuracy.py cv wardcast.duckdb extended_48h paper_48h
    python benchmarks/accuracy.py external second_project/wardcast.duckdb from_icu2012

--record stores the current machine and commit, so use it where and when the database was built.
"""

import argparse
from pathlib import Path
from typing import Any

import duckdb
from measurements import Table, add_record_option, report_table

MODELS = ("ensemble", "ensemble_saps2", "xgboost", "logistic_regression", "saps2")
# The rows of table `metrics` for one model, by metric name.
type Metrics = dict[str, dict[str, Any]]


def read_metrics(connection: duckdb.DuckDBPyConnection, study: str, split: str) -> dict[str, Metrics]:
    """Return the metrics of each of MODELS that has an AUROC on `split`."""
    query = "from metrics where study = ? and split = ?"
    rows = connection.sql(query, params=[study, split]).to_arrow_table().to_pylist()
    by_model = {model: {row["metric"]: row for row in rows if row["model"] == model} for model in MODELS}
    by_model = {
        model: metrics for model, metrics in by_model.items() if metrics.get("auroc", {}).get("value")
    }
    if "ensemble" not in by_model:
        raise SystemExit(
            f"Table metrics has no AUROC of the ensemble for study {study!r} and split {split!r}."
        )
    return by_model


def format_estimate(metrics: Metrics, name: str, decimals: int, *, with_interval: bool = False) -> str:
    row = metrics.get(name)
    if row is None or row["value"] is None:
        return "–"
    text = f"{row['value']:.{decimals}f}"
    if with_interval and row["ci_low"] is not None:
        text += f" ({row['ci_low']:.{decimals}f} to {row['ci_high']:.{decimals}f})"
    return text


def describe_sample(metrics: Metrics) -> str:
    return f"{metrics['auroc']['n']:,} episodes, of which {metrics['auroc']['events']:,} have the outcome"


def make_cv_table(connection: duckdb.DuckDBPyConnection, studies: list[str]) -> Table:
    rows, notes = [], []
    for study in studies:
        by_model = read_metrics(connection, study, "cv")
        query = "select settings ->> 'architecture' from studies where study = ?"
        [(architecture,)] = connection.execute(query, [study]).fetchall()
        notes.append(f"The `{architecture}` study has {describe_sample(by_model['ensemble'])}.")
        for model, metrics in by_model.items():
            row = [
                f"`{model}`",
                "–" if model == "saps2" else f"`{architecture}`",
                format_estimate(metrics, "auroc", 3, with_interval=True),
                format_estimate(metrics, "average_precision", 3),
                format_estimate(metrics, "calibration_slope", 2),
                format_estimate(metrics, "observed_expected", 2),
            ]
            # SAPS II is not fitted, so studies of the same episodes give the same row.
            if row not in rows:
                rows.append(row)
    columns = [
        "Model",
        "Architecture",
        "AUROC",
        "Average precision",
        "Calibration slope",
        "Observed/expected",
    ]
    return Table(columns, sorted(rows, key=lambda row: row[2], reverse=True), notes)


def make_external_table(connection: duckdb.DuckDBPyConnection, study: str) -> Table:
    by_model = read_metrics(connection, study, "external")
    metric_names = ("auroc", "observed_expected", "calibration_slope")
    rows = [
        [f"`{model}`", *(format_estimate(metrics, name, 2, with_interval=True) for name in metric_names)]
        for model, metrics in by_model.items()
    ]
    query = """select string_agg(distinct '`' || variable || '`', ', ' order by '`' || variable || '`') filter (status = 'absent'),
            count(distinct variable) filter (status like '%drifted')
        from drift where study = ? and month is null and variable != 'risk'"""
    [(absent_variables, drifted_count)] = connection.execute(query, [study]).fetchall()
    notes = [
        f"The evaluation has {describe_sample(by_model['ensemble'])}.",
        f"`drift` marks {drifted_count} variables as drifted.",
    ]
    if absent_variables:
        notes.append(f"It marks these as absent: {absent_variables}.")
    return Table(["Model", "AUROC", "Observed/expected", "Calibration slope"], rows, notes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    subparsers = parser.add_subparsers(dest="split", required=True)
    cv_parser = subparsers.add_parser("cv", help="the cross-validated accuracy of fitted studies")
    cv_parser.add_argument("database", type=Path)
    cv_parser.add_argument("studies", nargs="+")
    add_record_option(cv_parser, "accuracy")
    external_parser = subparsers.add_parser("external", help="the accuracy of a study with use_model")
    external_parser.add_argument("database", type=Path)
    external_parser.add_argument("study")
    add_record_option(external_parser, "external_validation")
    options = parser.parse_args()

    with duckdb.connect(options.database, read_only=True) as connection:
        if options.split == "cv":
            table = make_cv_table(connection, options.studies)
        else:
            table = make_external_table(connection, options.study)
    report_table(table, options.record)


if __name__ == "__main__":
    main()
