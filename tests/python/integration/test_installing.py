"""The wheel, installed outside the checkout: as a new study project, and as a package in an existing one."""

import os
import platform
import shutil
import subprocess
import sys
from importlib.metadata import distributions
from pathlib import Path

import duckdb
import pytest
from packaging.specifiers import SpecifierSet

from harness import ROOT, Project


@pytest.fixture(scope="module")
def consumer(installed, tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("consumer") / "warehouse")
    shutil.copytree(ROOT / "examples/consumer", project.directory)
    shutil.copy(ROOT / "profiles.yml", project.directory)
    # Descriptions then share each table's comment with its lineage.
    settings = project.directory / "dbt_project.yml"
    settings.write_text(
        settings.read_text().replace("\nmodels:\n", "\nmodels:\n  +persist_docs: {relation: true}\n")
    )
    package = installed.run_program("wardcast", "path", cwd=project.directory).stdout.strip()
    assert not Path(package).is_relative_to(ROOT)

    def run_dbt(*arguments, check=True):
        return installed.run_program(
            "dbt", *arguments, cwd=project.directory, check=check, WARDCAST_PACKAGE=package
        )

    run_dbt("deps")
    return project, run_dbt, run_dbt("build").stdout


def test_every_pinned_library_supports_this_python_version():
    """The tests' environment comes from uv, which ignores an upper limit on Python. Users install with pip."""
    pinned = {line.split("==")[0] for line in (ROOT / "requirements.txt").read_text().splitlines()}
    is_accepted_by_name = {
        distribution.name: platform.python_version()
        in SpecifierSet(distribution.metadata.get("Requires-Python", ""))
        for distribution in distributions()
        if distribution.name.lower().replace("_", "-") in pinned
    }
    assert is_accepted_by_name["dbt-core"]
    assert [name for name, is_accepted in is_accepted_by_name.items() if not is_accepted] == []


def test_consumer_project_supplies_tables_and_reads_results(consumer):
    project, _, output = consumer
    [(study, auroc)] = project.fetch_rows("from metrics")
    assert study == "ward_death"
    assert auroc > 0.8
    comment = project.fetch_value("select comment from duckdb_tables() where table_name = 'fits'")
    assert comment.startswith("This table has one row per study") and "wardcast lineage" in comment
    assert project.fetch_value("select count(*) from main_risk.scores where not is_synthetic") == 300
    assert "unit_test" not in output


def test_reader_does_not_block_publishing_and_failed_build_keeps_published_database(consumer):
    project, run_dbt, _ = consumer
    published_path = project.directory / "wardcast_results.duckdb"
    original_inode = published_path.stat().st_ino
    with duckdb.connect(published_path) as reader:
        run_dbt("build", "--select", "wardcast_int_published")
        assert reader.sql("select count(*) from scores").fetchall() == [(300,)]
    assert published_path.stat().st_ino != original_inode

    original_bytes = published_path.read_bytes()
    model_path = project.directory / "models/omop_person.sql"
    model_path.write_text(model_path.read_text() + "union all select 1, 1999")
    assert "each_person_id_is_one_person" in run_dbt("build", check=False).stdout
    assert published_path.read_bytes() == original_bytes


def test_init_writes_buildable_project(installed, tmp_path):
    directory = tmp_path / "my study"
    installed.run_program("wardcast", "init", directory, cwd=tmp_path)
    installed.run_program("dbt", "build", "--vars", "{demo: {people: 30}}", cwd=directory)
    assert Project(directory).fetch_rows("select distinct study, is_synthetic from features") == [
        ("mortality_48h", True)
    ]

    settings = directory / "vars.yml"
    settings.write_text(settings.read_text().replace("# omop_path", "omop_pth"))
    assert (
        "Did you mean omop_path?" in installed.run_program("dbt", "build", cwd=directory, check=False).stdout
    )
    second_init = installed.run_program("wardcast", "init", directory, cwd=tmp_path, check=False)
    assert "not an empty directory" in second_init.stderr
    assert "omop_pth" in settings.read_text()


def test_settings_file_over_argument_size_limit_is_read_completely(tmp_path):
    concept_ids = list(range(2_000_000_000, 2_000_020_000))
    settings_path = tmp_path / "site.yml"
    settings_path.write_text(
        f"\ufeffdictionary:\r\n  heart_rate: {{concepts: {concept_ids}}}\r\n", encoding="utf-8"
    )
    assert settings_path.stat().st_size > 231_000
    project = Project(tmp_path)
    command = [Path(sys.executable).with_name("wardcast"), "dbt", settings_path, "build"]
    subprocess.run(
        [*command, "--select", "+wardcast_int_variable_concepts"],
        cwd=tmp_path,
        env=os.environ | project.get_environment(),
        check=True,
    )
    query = "select count(*) from main_internal.wardcast_int_variable_concepts where concept_id >= 2e9"
    assert project.fetch_value(query) == len(concept_ids)
