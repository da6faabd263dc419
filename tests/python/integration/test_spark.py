"""The same models on a local Spark give DuckDB's episodes, features and audits, and DuckDB fits from them."""

import json
import shutil

import duckdb
import pandas as pd
import pytest

from harness import Project, get_real_data_path
from sql_builds import invoke_dbt, try_build

FAST_SETTINGS = {
    "learners": ["logistic_regression"],
    "baselines": [],
    "explanations": False,
    "bootstrap_resamples": 100,
}
STUDIES = {
    "death": FAST_SETTINGS
    | {"window_after_hours": 24, "outcome": "hospital_death", "holdout": {"share": 0.2}},
    "it's ${a} \\ stay": FAST_SETTINGS
    | {
        "anchor": "every_icu_admission",
        "architecture": "paper",
        "window_before_hours": 6,
        "window_after_hours": 12.3,
        "outcome": {"icu_stay_over_days": 3},
        "eligibility": {"min_age": 40, "excludes": ["aids"]},
    },
    "fever": FAST_SETTINGS
    | {
        "anchor": {"value": "temperature", "over": 38},
        "window_after_hours": 2,
        "outcome": {"value": "lactate", "over": 2, "within_hours": 48},
    },
    "return": FAST_SETTINGS
    | {"anchor": "hospital_discharge", "window_before_hours": 72, "outcome": {"readmission_within_days": 30}},
}
SETTINGS = {"studies": STUDIES, "source_timezone": "America/New_York"}
AUDITS = ["saps2", "attrition", "ledger", "quality_checks", "unmapped", "variable_audit", "variable_units"]
AUDITS += ["missingness", "baseline_table", "variable_coverage", "variable_flags", "inferences"]


@pytest.fixture(scope="module")
def warehouse(tmp_path_factory):
    return tmp_path_factory.mktemp("warehouse")


@pytest.fixture(scope="module")
def spark(warehouse):
    """dbt's session method joins the session that this process already has."""
    from pyspark.sql import SparkSession

    options = {
        "spark.master": "local[2]",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.memory": "3g",
        "spark.ui.enabled": "false",
        "spark.sql.warehouse.dir": str(warehouse),
        "spark.sql.catalogImplementation": "in-memory",
        # Tables this small run faster without compiling and planning for large ones.
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:ReservedCodeCacheSize=512m",
        "spark.sql.codegen.wholeStage": "false",
        "spark.sql.adaptive.enabled": "false",
        "spark.sql.shuffle.partitions": "1",
    }
    session = SparkSession.builder.config(map=options).getOrCreate()
    session.sparkContext.setLogLevel("OFF")
    yield session
    session.stop()


def build_on_both_engines(spark, directory, tables, *selection):
    """`tables` maps OMOP names to DuckDB relations. Return the Spark settings and the DuckDB project."""
    (directory / "omop").mkdir()
    schema = f"cdm_{directory.name}"
    spark.sql(f"create schema {schema}")
    for name, rows in tables.items():
        file = str(directory / f"omop/{name}.parquet")
        rows.to_parquet(file)
        spark.catalog.createTable(f"{schema}.{name}", file)
    settings = SETTINGS | {"omop_schema": schema, "handover_path": str(directory / "handover")}
    arguments = ["build", "--target", "spark", *selection, "--vars", json.dumps(settings)]
    result = invoke_dbt(Project(directory / "spark"), arguments)
    assert result.success, result.exception or [
        run.message for run in result.result if run.status in ("error", "fail")
    ]
    reference = Project(directory / "reference")
    assert try_build(reference, directory / "omop", "+path:models/quality", **SETTINGS) == ""
    return settings, reference


def assert_frames_equal(actual, expected):
    def sort_frame(frame):
        keys = [name for name in expected if expected[name].dtype.kind != "f"]
        return frame[list(expected)].sort_values(keys, ignore_index=True)

    pd.testing.assert_frame_equal(
        sort_frame(actual), sort_frame(expected), check_dtype=False, rtol=1e-9, atol=1e-9
    )


def assert_spark_tables_equal(spark, warehouse, reference, tables):
    # `features` is a view, so it has no files of its own.
    spark.table("wardcast.features").write.parquet(f"{warehouse}/wardcast.db/features", mode="overwrite")
    for table in tables:
        on_spark = duckdb.read_parquet(f"{warehouse}/wardcast.db/{table}/*.parquet").df()
        assert_frames_equal(on_spark, reference.fetch_frame(f"from {table}"))
    assert reference.fetch_value("select count(distinct study) from features") == len(STUDIES)


@pytest.fixture(scope="module")
def demo_on_spark(spark, tmp_path_factory):
    directory = tmp_path_factory.mktemp("demo")
    demo_project = Project(directory / "demo")
    demo_project.run_dbt(
        "build", "--select", "path:models/demo path:seeds", settings={"demo": {"people": 400}}
    )
    with duckdb.connect(demo_project.database, read_only=True) as connection:
        names = connection.sql(
            "select table_name from duckdb_tables() where table_name like 'wardcast_demo%'"
        )
        tables = {
            name.removeprefix("wardcast_demo_"): connection.sql(f"from main_demo.{name}")
            for (name,) in names.fetchall()
        }
        tables["measurement"] = tables["measurement"].select("""* replace (
            coalesce(
                ['98.6F', '72d', '0x1.2p6', '7_2', chr(160) || '72', '< 72', '7.2E1', 'NaN'][measurement_id % 500 + 1],
                value_as_number::text
            ) as value_as_number,
            if(measurement_id % 500 = 9, '9999-12-31', available_datetime) as available_datetime
        )""")
        return build_on_both_engines(spark, directory, tables)


def test_demo_has_same_episodes_features_and_audits_on_spark(spark, demo_on_spark, warehouse):
    assert_spark_tables_equal(spark, warehouse, demo_on_spark[1], ["episodes", "features", *AUDITS])


@pytest.mark.parametrize(
    ("selection", "extra_settings", "expected_message"),
    [
        ("wardcast_int_episodes+", {}, "needs a whole build"),
        ("wardcast_variables", {"source_timzone": "UTC"}, "Did you mean source_timezone?"),
    ],
)
def test_partial_selection_or_unknown_setting_raises_error_on_spark(
    demo_on_spark, tmp_path, selection, extra_settings, expected_message
):
    settings = json.dumps(demo_on_spark[0] | extra_settings)
    result = invoke_dbt(
        Project(tmp_path), ["build", "--target", "spark", "-s", selection, "--vars", settings]
    )
    assert expected_message in str(result.exception or result.result[0].message)


def test_duckdb_fits_from_handover_without_source(demo_on_spark, tmp_path):
    settings, reference = demo_on_spark
    project = Project(tmp_path)
    # The handover's fingerprint does not cover a setting that only Python reads.
    studies = STUDIES | {"death": STUDIES["death"] | {"bootstrap_resamples": 120}}
    project.run_dbt("build", "--select", "tag:wardcast_fit", settings=settings | {"studies": studies})
    for table in ["episodes", "features"]:
        assert_frames_equal(project.fetch_frame(f"from {table}"), reference.fetch_frame(f"from {table}"))
    assert project.fetch_value("select count(*) from metrics where study = 'death' and value is not null") > 0
    assert (tmp_path / "reports/death.html").exists()
    assert (tmp_path / "wardcast_results.duckdb").exists()
    assert project.fetch_rows("from duckdb_tables() where schema_name = 'main_staging'") == []


@pytest.mark.parametrize(
    ("defect", "expected_message"),
    [
        ("settings", "was made with other settings"),
        ("missing", "lacks wardcast_episodes"),
        ("extra", "missing or extra files in wardcast_episodes"),
        ("selection", "--select tag:wardcast_fit"),
    ],
)
def test_invalid_handover_raises_error_and_creates_no_table(
    demo_on_spark, tmp_path, defect, expected_message
):
    handover = shutil.copytree(demo_on_spark[0]["handover_path"], tmp_path / "handover")
    settings = demo_on_spark[0] | {"handover_path": str(handover)}
    partition_path = max(
        (handover / "wardcast_episodes").glob("*.parquet"), key=lambda file: file.stat().st_size
    )
    if defect == "settings":
        settings["coding_delay_days"] = 1
    elif defect == "missing":
        shutil.rmtree(partition_path.parent)
    elif defect == "extra":
        shutil.copy(partition_path, partition_path.with_name("left_over.parquet"))
    project = Project(tmp_path)
    selection = "wardcast_episodes" if defect == "selection" else "wardcast_features"
    assert expected_message in try_build(project, None, selection, **settings)
    assert project.fetch_rows("from duckdb_tables()") == []


def test_mimic_demo_has_same_episodes_and_features_on_spark(spark, warehouse, tmp_path):
    tables = {
        file.name.split(".")[0]: duckdb.read_csv(str(file), sample_size=-1)
        for file in get_real_data_path("mimic_demo/omop").iterdir()
    }
    selection = ["--select", "+wardcast_features", "--exclude", "resource_type:test"]
    _, reference = build_on_both_engines(spark, tmp_path, tables, *selection)
    assert_spark_tables_equal(spark, warehouse, reference, ["episodes", "features"])
