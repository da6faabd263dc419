"""Runs dbt as a user would, in a temporary directory, and queries the database that it built."""

import atexit
import functools
import json
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import duckdb
import pytest

ROOT = Path(__file__).parents[2]


def link_project(directory):
    """Return `directory` as a dbt project of links to the checkout, without the developer's own vars.yml."""
    for name in ["dbt_project.yml", "analyses", "macros", "models", "python_models", "seeds", "tests"]:
        (directory / name).symlink_to(ROOT / name)
    return directory


@functools.cache
def get_project_directory():
    directory = tempfile.mkdtemp(prefix="wardcast-project-")
    atexit.register(shutil.rmtree, directory)
    return link_project(Path(directory))


@dataclass
class Project:
    """A temporary database, with its logs and dbt artifacts in `directory`."""

    directory: Path
    # The level of dbt.log in builds that run inside the test process. "debug" logs every SQL statement.
    log_level: str = "info"
    # A selector of the nodes that the database already has, which builds inside the test process skip.
    prebuilt_nodes: str = field(default="", kw_only=True)

    @property
    def database(self):
        return self.directory / "wardcast.duckdb"

    def get_environment(self):
        return {
            "WARDCAST_DB": str(self.database),
            "DBT_TARGET_PATH": str(self.directory / "target"),
            "DBT_LOG_PATH": str(self.directory / "logs"),
            "DBT_PROJECT_DIR": str(get_project_directory()),
            "DBT_PROFILES_DIR": str(ROOT),
        }

    def run_dbt(self, *arguments, settings=None, check=True, env=None):
        """Run dbt in a subprocess, which parses the project again."""
        self.directory.mkdir(parents=True, exist_ok=True)
        result = subprocess.run(
            [Path(sys.executable).with_name("dbt"), *arguments, "--vars", json.dumps(settings or {})],
            cwd=self.directory,
            env=os.environ | self.get_environment() | (env or {}),
            capture_output=True,
            text=True,
        )
        assert not check or result.returncode == 0, result.stdout[-6000:] + result.stderr[-2000:]
        return result

    def fetch_frame(self, sql, *parameters):
        with duckdb.connect(self.database, read_only=True) as connection:
            return connection.execute(sql, parameters).df()

    def fetch_rows(self, sql, *parameters):
        with duckdb.connect(self.database, read_only=True) as connection:
            return connection.execute(sql, parameters).fetchall()

    def fetch_value(self, sql, *parameters):
        [(value,)] = self.fetch_rows(sql, *parameters)
        return value

    def list_tables(self, schema):
        """Return the names of the tables and views in `schema`."""
        query = "select table_name from information_schema.tables where table_schema = ? order by 1"
        return [name for (name,) in self.fetch_rows(query, schema)]

    def get_labels(self, study, person_id):
        """Return each episode's label as text, or else its exclusion or unlabelled reason, in anchor order."""
        query = """select coalesce(label::text, exclusion, unlabelled_reason) from episodes
            where (study, person_id) = (?, ?) order by anchor_at"""
        return [label for (label,) in self.fetch_rows(query, study, person_id)]

    def get_feature(self, study, person_id, feature):
        """Return the largest value of `feature`, which is a variable, or a variable and an aggregate."""
        query = """select max(value) from features join episodes using (study, episode_id)
            where (study, person_id) = (?, ?) and ? in (variable, variable || ' ' || aggregate)"""
        return self.fetch_value(query, study, person_id, feature)


@dataclass
class Installation:
    """The project's wheel, installed in `directory`. Only its dependencies come from this environment."""

    directory: Path

    def install_wheel(self):
        command = ["uv", "pip", "install", "--quiet", "--no-deps", "--python", sys.executable]
        self.run_program(*command, "--target", self.directory, ROOT, cwd=ROOT)
        return self

    def run_program(self, program, *arguments, cwd, check=True, **env):
        path = os.pathsep.join(
            [str(self.directory / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]]
        )
        result = subprocess.run(
            [program, *arguments],
            cwd=cwd,
            env=os.environ | {"PATH": path, "PYTHONPATH": str(self.directory)} | env,
            capture_output=True,
            text=True,
        )
        assert not check or result.returncode == 0, result.stdout[-6000:] + result.stderr[-2000:]
        return result


def get_real_data_path(name):
    """Return the path of the data set `name`. Skip the test if WARDCAST_REAL_DATA is not set."""
    if "WARDCAST_REAL_DATA" not in os.environ:
        pytest.skip("WARDCAST_REAL_DATA is not set to a directory of real data sets")
    return Path(os.environ["WARDCAST_REAL_DATA"]).resolve() / name
