"""Runs dbt inside the test process, on a project that is parsed once. A new process would parse it every time."""

import atexit
import functools
import json
import multiprocessing
import os
import shutil
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from pathlib import Path
from unittest import mock

import parsedatetime
from dbt.adapters.duckdb.connections import DuckDBConnectionManager
from dbt.cli.main import dbtRunner

from harness import Project
from omop import DEATH_AT_24H, Hospital

AUDIT_SELECTOR = (
    "+path:models/quality +path:models/features +wardcast_features_wide +wardcast_int_supplied_scores"
)
# These depend on no source row and on no setting except `dictionary`, `units` and `use_model`.
DICTIONARY_MODELS = [
    "wardcast_variables",
    "wardcast_int_conversions",
    "wardcast_int_definitions",
    "wardcast_int_unit_names",
    "wardcast_int_variable_concepts",
    "wardcast_int_variable_inputs",
    "wardcast_int_variable_sources",
]

# dbt rebuilds these locale tables for every SQL statement, which takes a fifth of a small build.
parsedatetime.Constants = functools.cache(parsedatetime.Constants)


def invoke_dbt(project, arguments, manifest=None, log_level="debug"):
    project.directory.mkdir(parents=True, exist_ok=True)
    with mock.patch.dict(os.environ, project.get_environment()), chdir(project.directory):
        result = dbtRunner(manifest).invoke(
            [*arguments, "--log-level", "none", "--log-level-file", log_level]
        )
    DuckDBConnectionManager.close_all_connections()
    return result


@functools.cache
def parse_project(vars_text="{omop_path: any}"):
    """Return the manifest. Its graph depends only on which type of source `vars_text` names."""
    with tempfile.TemporaryDirectory() as directory:
        result = invoke_dbt(Project(Path(directory)), ["parse", "--no-write-json", "--vars", vars_text])
    assert result.success, result.exception
    return result.result


def try_build(
    project, source, select="+wardcast_features", command="build", manifest=None, threads=1, **settings
):
    """Build the nodes in `select`, and return their errors as text. The text is empty if none failed."""
    settings = {"omop_path": source and str(source), "studies": DEATH_AT_24H} | settings
    vars_text = json.dumps({name: value for name, value in settings.items() if value is not None})
    arguments = [*command.split(), "--select", select, "--vars", vars_text, "--threads", str(threads)]
    arguments += ["--no-write-json", "--exclude", "test_type:unit", *project.prebuilt_nodes.split()]
    result = invoke_dbt(project, arguments, manifest or parse_project(), project.log_level)
    if result.exception:
        return str(result.exception)
    return "\n".join(
        f"{run.node.name}: {run.message}" for run in result.result if run.status in ("error", "fail")
    )


def build_sql(directory, source, select="+wardcast_features", **settings):
    project = Project(directory)
    assert try_build(project, source, select, **settings) == ""
    return project


def build_in_time_zone(time_zone, directory, source, select, manifest=None, **settings):
    """Call `build_sql` in a subprocess whose TZ is `time_zone`. DuckDB reads TZ once in each process."""
    manifest, context = manifest or parse_project(), multiprocessing.get_context("spawn")
    with mock.patch.dict(os.environ, TZ=time_zone), ProcessPoolExecutor(1, context) as executor:
        return executor.submit(build_sql, directory, source, select, manifest=manifest, **settings).result()


@functools.cache
def build_template():
    """Return a database that has the seeds and DICTIONARY_MODELS, with the default settings."""
    directory = Path(tempfile.mkdtemp(prefix="wardcast-template-"))
    atexit.register(shutil.rmtree, directory)
    hospital = Hospital()
    hospital.add_measurement(hospital.add_patient(), "heart_rate", 80)
    select = " ".join(["resource_type:seed", *(f"+{name}" for name in DICTIONARY_MODELS)])
    return build_sql(directory, hospital.write_csv(directory / "omop"), select).database


def copy_template(directory, log_level="info"):
    """Return a project whose builds skip the seeds and DICTIONARY_MODELS."""
    project = Project(
        directory, log_level, prebuilt_nodes=" ".join(["resource_type:seed", *DICTIONARY_MODELS])
    )
    directory.mkdir(parents=True, exist_ok=True)
    shutil.copy(build_template(), project.database)
    return project


def build_from_template(directory, source, select="+wardcast_features", **settings):
    """Do what `build_sql` does, faster, in a new database with the built-in dictionary and no stored model."""
    assert settings.keys().isdisjoint({"dictionary", "units"})
    project = copy_template(directory)
    assert try_build(project, source, select, **settings) == ""
    return project
