"""A table is kept only while its query and its inputs are unchanged."""

import os

import duckdb
import pytest

from harness import Project
from omop import DEATH_AT_24H, Hospital
from sql_builds import try_build

SELECTOR = "+wardcast_features,resource_type:model +wardcast_features,resource_type:seed"


def write_source(directory):
    hospital = Hospital()
    person_id = hospital.add_patient()
    for heart_rate, hours in [(80, 1), (90, 20)]:
        hospital.add_measurement(person_id, "heart_rate", heart_rate, hours)
    return hospital.write_csv(directory), person_id


def build_features(project, source, command="build", **settings):
    """Return the names of the tables that the build wrote."""
    log_path = project.directory / "logs/dbt.log"
    offset = log_path.stat().st_size if log_path.exists() else 0
    assert try_build(project, source, SELECTOR, command, **settings) == ""
    lines = log_path.read_bytes()[offset:].decode().splitlines()
    return {
        line.partition(" model ")[2].split()[0].rpartition(".")[2]
        for line in lines
        if "OK created sql" in line and "UNCHANGED" not in line
    }


def test_tables_are_rebuilt_only_after_a_change_to_a_file_or_a_setting(tmp_path):
    (source, person_id), project = write_source(tmp_path / "omop"), Project(tmp_path)
    assert "wardcast_int_value_aggregates" in build_features(project, source)
    # This model's query has the time of the build.
    assert build_features(project, source) == {"wardcast_int_extract"}

    path = source / "measurement.csv"
    original_stat = path.stat()
    path.write_text(path.read_text().replace(",90,", ",95,"))
    os.utime(path, ns=(original_stat.st_atime_ns, original_stat.st_mtime_ns))
    assert path.stat().st_size == original_stat.st_size
    build_features(project, source)
    assert project.get_feature("s", person_id, "heart_rate last") == 95

    studies = {"s": DEATH_AT_24H["s"] | {"window_after_hours": 12}}
    assert "wardcast_int_stays" not in build_features(project, source, studies=studies)
    assert project.get_feature("s", person_id, "heart_rate last") == 80

    assert "wardcast_int_stays" in build_features(project, source, "build --full-refresh", studies=studies)


def test_source_in_a_database_is_always_read_again(tmp_path):
    (directory, person_id), project = write_source(tmp_path / "omop"), Project(tmp_path)
    source = tmp_path / "source.duckdb"
    with duckdb.connect(source) as connection:
        for path in directory.iterdir():
            connection.read_csv(path).create(path.stem)
    build_features(project, source)
    with duckdb.connect(source) as connection:
        connection.execute("update measurement set value_as_number = 95 where value_as_number = 90")
    build_features(project, source)
    assert project.get_feature("s", person_id, "heart_rate last") == 95

    renamed_path = project.database.rename(tmp_path / "renamed.duckdb")
    with duckdb.connect() as connection:
        connection.execute(f"attach '{renamed_path}' as other_name")
        assert connection.sql("select max(value) from other_name.features").fetchall() == [
            (pytest.approx(95),)
        ]
