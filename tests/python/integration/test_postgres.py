"""OMOP read from a real PostgreSQL server."""

import json
import os
import shutil
import socket
import sys
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import date, datetime
from pathlib import Path

import duckdb
import pytest

from harness import ROOT, Project, get_real_data_path
from omop import DEATH_AT_24H, VENTILATION, Hospital
from postgres_server import PASSWORD, READER, start_server
from sql_builds import build_sql, invoke_dbt
from wardcast.exceptions import ValidationError
from wardcast.sources.postgres import RequestedTable, copy_tables

PATIENT_NAME = "Jane Roe"
BUILD_UNTESTED = "build --exclude resource_type:test"


@pytest.fixture(scope="module")
def server():
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("PG")]:
            patch.delenv(name)
        with start_server() as server:
            for name, value in server.get_environment().items():
                patch.setenv(name, value)
            yield server


@pytest.fixture
def target(server):
    """A DuckDB connection that has a previous copy of schema s."""
    server.execute_statements(
        "drop schema if exists s cascade",
        "create schema s",
        "create table s.person as select 1 as id, 'private' as address",
        "create table s.death as select 1 as id",
    )
    with duckdb.connect() as target:
        copy_schema(target)
        server.execute_statements("update s.person set id = 2")
        yield target


def copy_schema(target, schema="s", columns=("id",)):
    requested = [
        RequestedTable(name, list(columns), ["value"], name == "person", name) for name in ["person", "death"]
    ]
    return copy_tables(target, schema, requested).to_pydict()["row_count"]


def get_copy_error(target, schema="s"):
    """Return the error of a failed copy. Assert that it changed no table and its traceback has no secret."""
    with pytest.raises(ValidationError) as error_info:
        copy_schema(target, schema)
    traceback_text = "".join(traceback.format_exception(error_info.value))
    assert [
        secret
        for secret in [READER, os.environ.get("PGPASSWORD", PASSWORD), "127.0.0.1", PATIENT_NAME]
        if secret in traceback_text
    ] == []
    assert target.sql("from person union all from death").fetchall() == [(1,), (1,)]
    return str(error_info.value)


def wait_for_blocked_copy(server):
    for _ in range(600):
        if server.execute_statements("select 1 from pg_locks where not granted"):
            return
        time.sleep(0.05)
    pytest.fail("the copy never reached the lock")


def test_only_requested_columns_are_copied_and_dropped_table_is_removed(server, target):
    server.execute_statements(
        "drop table s.death",
        f"revoke all on s.person from {READER}",
        f"grant select (id) on s.person to {READER}",
    )
    assert copy_schema(target) == [1, None]
    assert target.sql("from person").fetchall() == [(2,)]
    assert target.sql("show tables").fetchall() == [("person",)]


def test_types_are_preserved_with_quoted_identifiers(server, target):
    quoted_schema = '''"O'dd ""; %s $1.é"'''
    server.execute_statements(
        f"create schema {quoted_schema}",
        f"create type {quoted_schema}.unit as enum ('°C')",
        f"create domain {quoted_schema}.amount as numeric",
        f"""create materialized view {quoted_schema}."PERSON" as select
            9007199254740993::numeric as "ID", 1.250::{quoted_schema}.amount as "Value", '°C'::{quoted_schema}.unit as unit,
            'a'::char(3) as code, timestamptz '2020-03-04 08:30+02' as zoned, timestamp '2020-03-04 08:30' as naive,
            date 'infinity' as never, timestamp '-infinity' as always, null::date as unknown""",
        f"create table {quoted_schema}.death (id int)",
    )
    columns = ["id", "value", "unit", "code", "zoned", "naive", "never", "always", "unknown"]
    assert copy_schema(target, quoted_schema[1:-1].replace('""', '"').upper(), columns) == [1, 0]
    assert target.sql("select * replace (timezone('UTC', zoned) as zoned) from person").fetchall() == [
        (
            "9007199254740993",
            1.25,
            "°C",
            "a",
            datetime(2020, 3, 4, 6, 30),
            datetime(2020, 3, 4, 8, 30),
            date(9999, 1, 1),
            datetime(2, 1, 1),
            None,
        )
    ]


def make_death_view(query):
    return ["drop table s.death", f"create view s.death as {query}"]


@pytest.mark.parametrize(
    ("statements", "expected_message"),
    [
        (["drop schema s cascade"], 'has no schema "s"'),
        (["drop table s.person"], "has no person table"),
        (['create table s."DEATH" (id int)'], 'has both "DEATH" and "death"'),
        (['alter table s.death add "ID" int'], 'has both "id" and "ID"'),
        (["alter table s.death drop id"], "death has none of the columns id"),
        ([f"revoke all on s.death from {READER}"], "table death from PostgreSQL: the role may not read"),
        ([f"revoke all on schema s from {READER}"], "the role may not read"),
        (["alter table s.death enable row level security"], "the role may not read"),
        (
            make_death_view(
                f"select (case when n < 2500000 then '1' else '{PATIENT_NAME}' end)::int8 as id from generate_series(1, 2500000) n"
            ),
            "the query failed",
        ),
        (
            make_death_view(
                "select n as id from generate_series(1, 50000) n where n < 50000 or pg_terminate_backend(pg_backend_pid())"
            ),
            "Could not read table death",
        ),
        (
            [
                "create sequence s.n",
                f"grant all on s.n to {READER}",
                *make_death_view("select nextval('s.n') as id"),
            ],
            "would write to the source",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unreadable_source_raises_error_and_replaces_no_table(server, target, statements, expected_message):
    server.execute_statements(*statements)
    assert expected_message in get_copy_error(target)


@pytest.mark.parametrize(
    ("name", "value", "expected_message"),
    [
        ("PGPASSWORD", "mistyped-3d1a", "refused the user or the password"),
        ("PGDATABASE", "other", "Check PGDATABASE"),
        ("PGSSLMODE", "require", "Check PGSSLMODE"),
    ],
)
def test_rejected_connection_raises_error_with_cause(target, monkeypatch, name, value, expected_message):
    monkeypatch.setenv(name, value)
    assert expected_message in get_copy_error(target)


@pytest.fixture
def closed_port():
    with socket.socket() as bound_socket:
        bound_socket.bind(("127.0.0.1", 0))
        yield str(bound_socket.getsockname()[1])


def test_unreachable_server_raises_error_with_cause(target, closed_port, monkeypatch):
    monkeypatch.setenv("PGPORT", closed_port)
    assert "no server answers" in get_copy_error(target)


def test_missing_driver_raises_error_with_install_command(target, monkeypatch):
    monkeypatch.setitem(sys.modules, "adbc_driver_postgresql", None)
    assert "pip install -e '.[postgres]'" in get_copy_error(target)


def test_password_is_read_from_pgpassfile(target, monkeypatch, tmp_path):
    file = tmp_path / "pgpass"
    file.touch(0o600)
    monkeypatch.delenv("PGPASSWORD")
    monkeypatch.setenv("PGPASSFILE", str(file))
    assert "asks for a password" in get_copy_error(target)
    file.write_text("*:*:*:*:" + PASSWORD.replace(":", "\\:"))
    assert copy_schema(target) == [1, 1]


def commit_during_copy(server, statement, function):
    """Call `function`, and commit `statement` after the copy has taken its snapshot."""
    with ThreadPoolExecutor() as pool, server.connect() as connection, connection.cursor() as loader:
        loader.execute("begin")
        loader.execute("lock table s.death")
        result = pool.submit(function)
        wait_for_blocked_copy(server)
        loader.execute(statement)
        loader.execute("commit")
        return result.result()


def test_all_tables_come_from_one_snapshot(server, target):
    assert commit_during_copy(server, "insert into s.death values (2)", lambda: copy_schema(target)) == [1, 1]
    assert copy_schema(target) == [1, 2]


def test_table_truncated_after_snapshot_raises_error(server, target):
    assert "being reloaded" in commit_during_copy(server, "truncate s.death", lambda: get_copy_error(target))


def assert_same_results(project, other):
    for table in ["episodes", "features"]:
        assert project.fetch_rows(f"from {table} order by all") == other.fetch_rows(
            f"from {table} order by all"
        )
    assert project.fetch_value("select count(*) from features") >= 100


@dataclass
class Consumer(Project):
    """A temporary database for the dbt project in `root`."""

    root: Path = field(kw_only=True)

    def get_environment(self):
        return super().get_environment() | {"DBT_PROJECT_DIR": str(self.root)}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """The MIMIC-IV demo where there is real data, and otherwise a synthetic hospital."""
    if "WARDCAST_REAL_DATA" in os.environ:
        return get_real_data_path("mimic_demo/omop")
    hospital = Hospital()
    for index in range(12):
        person_id = hospital.add_patient()
        hospital.add_measurement(person_id, "heart_rate", 80 + index)
        hospital.add_measurement(person_id, "creatinine", 1.125, available_hours=20 + index)
        hospital.add_procedure(person_id, VENTILATION, 3 * index)
        if index % 3 == 0:
            hospital.add_death(person_id, 240)
    return hospital.write_csv(tmp_path_factory.mktemp("hospital") / "omop")


@pytest.fixture(scope="module")
def consumer(server, source, tmp_path_factory):
    """A full `dbt build` of a project that has wardcast as a package."""
    server.load_csv("cdm", source)
    server.execute_statements(f"alter table cdm.person add full_name text default '{PATIENT_NAME}'")
    directory = tmp_path_factory.mktemp("consumer")
    project = Consumer(directory, root=directory)
    study = DEATH_AT_24H["s"] | {"learners": ["logistic_regression"], "folds": 3, "baselines": []}
    study |= {"shortcut_checks": False, "explanations": False, "bootstrap_resamples": 100}
    study |= {"outlier_share": 0, "second_level": "logistic"}
    settings = {"postgres_schema": "cdm", "studies": {"s": study}}
    project_config = {"name": "warehouse", "profile": "wardcast", "vars": {"wardcast": settings}}
    project_config |= {
        "flags": {"send_anonymous_usage_stats": False},
    }
    (project.directory / "dbt_project.yml").write_text(json.dumps(project_config))
    (project.directory / "packages.yml").write_text(json.dumps({"packages": [{"local": str(ROOT)}]}))
    (project.directory / "dbt_packages").mkdir()
    (project.directory / "dbt_packages/wardcast").symlink_to(ROOT)
    result = project.run_dbt(*BUILD_UNTESTED.split())
    (project.directory / "output.txt").write_text(result.stdout + result.stderr)
    return project


def test_episodes_and_features_equal_those_from_files(consumer, source, tmp_path):
    assert_same_results(consumer, build_sql(tmp_path, source, command=BUILD_UNTESTED))
    assert consumer.fetch_value("select sum(label) from episodes where not is_synthetic") >= 4
    # As text, it would be subject to decimal_mark.
    query = "select distinct typeof(value_as_number) from main_internal.wardcast_postgres__measurement"
    assert consumer.fetch_value(query) == "DOUBLE"


def test_report_names_source_and_no_output_has_credentials_or_unrequested_columns(consumer):
    assert "PostgreSQL 1" in (consumer.directory / "reports/s.html").read_text()
    output_files = [
        file for file in consumer.directory.rglob("*") if file.is_file() and "dbt_packages" not in file.parts
    ]
    assert {"dbt.log", "manifest.json", "wardcast.duckdb"} <= {file.name for file in output_files}
    # At the debug level, the log has every SQL statement.
    assert "[debug]" in (consumer.directory / "logs/dbt.log").read_text()
    for secret in [PASSWORD, READER, PATIENT_NAME]:
        assert [file for file in output_files if secret.encode() in file.read_bytes()] == []
    with duckdb.connect(consumer.directory / "wardcast_results.duckdb", read_only=True) as published:
        tables = published.sql("select table_name from information_schema.tables").fetchall()
    assert ("features",) in tables
    assert [name for (name,) in tables if "postgres" in name or "omop" in name] == []


def test_without_server_docs_generate_and_failed_build_keeps_episodes_and_features(
    consumer, closed_port, monkeypatch, tmp_path
):
    monkeypatch.setenv("PGPORT", closed_port)
    project, manifest = Consumer(tmp_path, root=consumer.root), invoke_dbt(consumer, ["parse"]).result
    selection = ["--select", "1+wardcast_stg_omop__person"]
    assert invoke_dbt(project, ["compile", *selection], manifest).success
    shutil.copy(consumer.database, project.database)
    assert invoke_dbt(project, ["docs", "generate", *selection], manifest).success
    result = invoke_dbt(project, ["run", "--select", "wardcast_int_postgres_copy+"], manifest)
    [error] = [run.message for run in result.result if run.status == "error"]
    assert "no server answers" in error
    assert_same_results(project, consumer)
