"""Times the paper's five aggregates over 48 hours in wardcast, a bare query, pandas and MEDS-Tab.

python benchmarks/peers.py --rows 1e7 1e8 --pandas
python benchmarks/peers.py --omop data/paper/omop --meds-tab path/to/its/venv/bin
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import duckdb
from measurements import Table, add_record_option, report_table
from processes import Usage, run_dbt, run_process
from projects import DATABASE_NAME, EXCLUDE_TESTS
from sources import SEEDS, SHAPES, write_source

AGGREGATES = ["min", "max", "first", "last", "mean"]


def run_bare_query(source: Path) -> None:
    duckdb.execute(f"""
        set enable_progress_bar = false;
        create table aggregates as
        select person_id, measurement_concept_id, min(value_as_number), max(value_as_number), avg(value_as_number),
            arg_min(value_as_number, measurement_datetime), arg_max(value_as_number, measurement_datetime)
        from '{source}/measurement.parquet' join '{source}/visit_occurrence.parquet' using (person_id)
        where measurement_datetime between visit_start_datetime and visit_start_datetime + interval 48 hours
        group by all""")


def run_pandas(source: Path, output_path: Path) -> None:
    """Clean only what the generated source needs: units, missing codes, ranges, turnaround and duplicates."""
    # A module-level import would add to the time of the bare query's process.
    import pandas as pd

    variables = pd.read_csv(SEEDS / "wardcast_seed_variables.csv").query("is_default")
    units = pd.concat([
        pd.read_csv(SEEDS / "wardcast_seed_conversions.csv"),
        variables[["variable"]].assign(from_unit=variables.unit, subtract=0, multiply_by=1, divide_by=1),
    ])  # fmt: skip
    rules = pd.read_csv(SEEDS / "wardcast_seed_variable_concepts.csv").merge(variables).merge(units)
    rules = rules.drop_duplicates(["concept_id", "from_unit"]).set_index(["concept_id", "from_unit"])
    rules = rules.assign(
        code=rules.variable.astype("category"),
        is_zero_missing=rules.missing_codes.str.endswith("|0", na=False),
    )
    visits = pd.read_parquet(source / "visit_occurrence.parquet").set_index("person_id")
    rows = pd.read_parquet(source / "measurement.parquet", read_dictionary=["unit_source_value"])
    rows = rows[rows.person_id.isin(visits.index)]
    rule_indexes = rules.index.get_indexer(
        pd.MultiIndex.from_arrays([rows.pop("measurement_concept_id"), rows.pop("unit_source_value")])
    )

    def get_rule_values(column: str) -> Any:
        return rules[column].values.take(rule_indexes)

    source_value = rows.pop("value_as_number")
    value = (
        (source_value - get_rule_values("subtract"))
        * get_rule_values("multiply_by")
        / get_rule_values("divide_by")
    ).round(6)
    elapsed_minutes = (
        rows.measurement_datetime - rows.person_id.map(visits.visit_start_datetime)
    ).dt.total_seconds() / 60
    is_valid = (
        (rule_indexes >= 0)
        & (source_value != -1)
        & ~((source_value == 0) & get_rule_values("is_zero_missing"))
    )
    is_valid &= value.between(get_rule_values("min_plausible"), get_rule_values("max_plausible"))
    is_available = (elapsed_minutes >= 0) & (
        elapsed_minutes + get_rule_values("turnaround_minutes") <= 48 * 60
    )
    (
        rows.assign(variable=get_rule_values("code"), value=value)[is_valid & is_available]
        .sort_values(["measurement_datetime", "measurement_id"])
        .drop_duplicates(["person_id", "variable", "measurement_datetime", "value"])
        .groupby(["person_id", "variable"], observed=True)
        .value.agg(AGGREGATES)
        .to_parquet(output_path)
    )


def compute_mismatch_fraction(database: Path, pandas_path: Path) -> float:
    """Variable `gcs` is excluded, because run_pandas does not sum it from its components."""
    with duckdb.connect(database, read_only=True) as connection:
        return connection.sql(f"""
            with from_wardcast as (select person_id, variable, aggregate, value from features join episodes using (study, episode_id)),
            from_pandas as (unpivot (from '{pandas_path}') on {", ".join(f'"{name}"' for name in AGGREGATES)} into name aggregate value value)
            select avg(coalesce(abs(from_wardcast.value - from_pandas.value) > 1e-6, true)::int)
            from from_wardcast full join from_pandas using (person_id, variable, aggregate) where variable != 'gcs'
        """).fetchall()[0][0]


def run_meds_tab(source: Path, directory: Path, bin_directory: Path) -> Usage:
    """MEDS-Tab has no first, last or mean, so it computes count, sum, min and max. Conversion is not timed."""
    for subdirectory in ["data/train", "labels/train"]:
        (directory / subdirectory).mkdir(parents=True)
    for shard in range(4):
        duckdb.execute(f"""
            copy (
                select person_id as subject_id, measurement_datetime as time,
                    measurement_concept_id::text as code, value_as_number::float as numeric_value
                from '{source}/measurement.parquet' where person_id % 4 = {shard} order by 1, 2
            ) to '{directory}/data/train/{shard}.parquet';
            copy (
                select person_id as subject_id, visit_start_datetime + interval 48 hours as prediction_time,
                    false as boolean_value
                from '{source}/visit_occurrence.parquet' where person_id % 4 = {shard} order by 1
            ) to '{directory}/labels/train/{shard}.parquet'""")
    path_arguments = [f"input_dir={directory}/data", f"output_dir={directory}/out"]
    popen_options = {"stdout": subprocess.DEVNULL, "cwd": directory}
    usages = [
        run_process(bin_directory / "meds-tab-describe", *path_arguments, **popen_options),
        run_process(
            bin_directory / "meds-tab-tabularize-time-series", "--multirun", f"worker=range(0,{os.cpu_count()})",
            "hydra/launcher=joblib", *path_arguments, f"input_label_dir={directory}/labels", "tabularization.window_sizes=[2d]",
            "tabularization.aggs=[value/count,value/sum,value/min,value/max]", **popen_options,
        ),
    ]  # fmt: skip
    assert len(list(directory.glob("out/tabularize/**/*.npz"))) == 16
    return Usage(
        sum(usage.seconds for usage in usages),
        [sample for usage in usages for sample in usage.memory_samples],
    )


def run_in_subprocess(function_name: str, *paths: Path) -> Usage:
    code = f"import sys, pathlib, peers; peers.{function_name}(*map(pathlib.Path, sys.argv[1:]))"
    return run_process(sys.executable, "-c", code, *paths, cwd=Path(__file__).parent)


def measure_tools(source: Path, directory: Path, options: argparse.Namespace) -> dict[str, Usage]:
    settings = SHAPES[options.shape].make_settings(source, architecture="paper", shortcut_checks=False)
    arguments = ["build", "--select", "+wardcast_features", *EXCLUDE_TESTS]
    usages = {
        "wardcast": run_dbt(directory / "build", settings, *arguments, memory_limit=options.memory_limit),
        "Bare DuckDB query": run_in_subprocess("run_bare_query", source),
    }
    if options.pandas:
        pandas_path = directory / "pandas.parquet"
        usages["pandas"] = run_in_subprocess("run_pandas", source, pandas_path)
        if fraction := compute_mismatch_fraction(directory / "build" / DATABASE_NAME, pandas_path):
            raise SystemExit(f"pandas and wardcast differ in {fraction:.4%} of the feature values.")
    if options.meds_tab:
        usages["MEDS-Tab"] = run_meds_tab(source, directory / "meds", options.meds_tab.resolve())
    return usages


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rows", nargs="+", type=float, default=[1e6, 1e7, 1e8], help="rows of measurement")
    shape_names = [name for name, shape in SHAPES.items() if shape.window_hours == 48]
    parser.add_argument("--shape", default="short_stays", choices=shape_names)
    parser.add_argument("--omop", type=Path, help="use this Parquet directory, which has one stay per person")
    parser.add_argument("--pandas", action="store_true")
    parser.add_argument("--meds-tab", type=Path, help="the directory of MEDS-Tab's executables")
    parser.add_argument("--memory-limit", help="DuckDB's memory_limit under dbt, such as 4GB")
    add_record_option(parser, "peers")
    options = parser.parse_args()

    rows = []
    for row_count in [0] if options.omop else map(int, options.rows):
        with tempfile.TemporaryDirectory() as temporary_directory:
            directory = Path(temporary_directory)
            if options.omop:
                label, source = "OMOP directory", options.omop.resolve()
            else:
                label = f"`{options.shape}`, {row_count:,} rows"
                source = write_source(directory / "omop", row_count, SHAPES[options.shape])
            usages = measure_tools(source, directory, options)
        costs = [f"{usage.seconds:.1f} ({usage.get_peak_gigabytes():.1f})" for usage in usages.values()]
        rows.append([label, *costs])
    report_table(Table(["Seconds (peak GB)", *usages], rows), options.record)


if __name__ == "__main__":
    main()
