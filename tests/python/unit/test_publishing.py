"""Publishing preserves user-defined objects and permissions, and deletes its temporary files."""

import os
import signal
import stat
import subprocess
import sys
from pathlib import Path

import duckdb
import pyarrow as pa
import pytest

from wardcast.exceptions import ValidationError
from wardcast.pipelines.publish import publish_tables
from wardcast.pipelines.score_log import append_scores
from wardcast.sources.text_copies import drop_text_copies

KILL_DURING_PUBLISH_SCRIPT = """
import os, signal, sys
from pathlib import Path
import duckdb
from wardcast.pipelines import publish

publish.replace_file = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
publish.publish_tables(duckdb.connect(), [("studies", "(select false as is_synthetic)")], Path(sys.argv[1]), False)
"""
EXIT_WITHOUT_CHECKPOINT_SCRIPT = """
import os, sys, duckdb
connection = duckdb.connect(sys.argv[1])
connection.execute("create view user_view as select build_number from studies")
os._exit(0)
"""


def publish_studies(path, is_synthetic=False, build_number=1):
    query = f"(select {is_synthetic} as is_synthetic, {build_number} as build_number)"
    with duckdb.connect() as session:
        publish_tables(session, [("studies", query)], path, is_synthetic)


def execute_sql(path, sql):
    with duckdb.connect(path) as connection:
        return connection.execute(sql).fetchall()


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "it's [here].duckdb"
    publish_studies(path, is_synthetic=True)
    publish_studies(path)
    return path


@pytest.mark.parametrize(
    ("modify_file", "is_synthetic", "message"),
    [
        (lambda path: execute_sql(path, "create table person as select 1"), False, "would delete person"),
        (lambda path: path.write_text("notes"), False, "not a copy of wardcast's results"),
        (lambda path: None, True, "holds results from real data"),
        (
            lambda path: execute_sql(
                path,
                "alter table studies add old_column int; create index user_index on studies (old_column)",
            ),
            False,
            "cannot be recreated",
        ),
    ],
)
def test_rejected_publish_leaves_the_existing_file_unchanged(modify_file, is_synthetic, message, path):
    modify_file(path)
    original_bytes = path.read_bytes()
    with pytest.raises(ValidationError, match=message):
        publish_studies(path, is_synthetic)
    assert path.read_bytes() == original_bytes
    assert list(path.parent.iterdir()) == [path]


def test_user_views_macros_and_indexes_are_preserved_and_read_the_new_tables(path):
    execute_sql(
        path,
        """create schema custom; create view custom.latest as select build_number from studies;
        create macro double_value(x) as 2 * x; create view outermost as select double_value(build_number) from custom.latest;
        create index by_build on studies (build_number)""",
    )
    for build_number in (2, 3):
        publish_studies(path, build_number=build_number)
        assert execute_sql(path, "from outermost") == [(2 * build_number,)]
        assert execute_sql(path, "select index_name from duckdb_indexes()") == [("by_build",)]


def test_view_that_is_only_in_the_write_ahead_log_is_preserved(path):
    subprocess.run([sys.executable, "-c", EXIT_WITHOUT_CHECKPOINT_SCRIPT, path], check=True)
    assert Path(f"{path}.wal").exists()
    publish_studies(path, build_number=2)
    assert execute_sql(path, "from user_view") == [(2,)]


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX permissions and symbolic links")
@pytest.mark.parametrize("mode", [0o600, 0o640])
def test_file_mode_and_symbolic_link_are_preserved(mode, path):
    path.chmod(mode)
    link = path.with_name("link.duckdb")
    link.symlink_to(path)
    publish_studies(link, build_number=2)
    assert link.is_symlink() and stat.S_IMODE(path.stat().st_mode) == mode
    assert execute_sql(path, "select build_number from studies") == [(2,)]


@pytest.mark.skipif(os.name == "nt", reason="needs SIGKILL")
def test_temporary_directory_of_a_killed_publish_has_mode_700_and_is_deleted_by_the_next(path):
    assert (
        subprocess.run([sys.executable, "-c", KILL_DURING_PUBLISH_SCRIPT, path]).returncode == -signal.SIGKILL
    )
    [stale_directory] = set(path.parent.iterdir()) - {path}
    assert not stale_directory.name.startswith(".") and stat.S_IMODE(stale_directory.stat().st_mode) == 0o700
    legacy_directory, unrelated_directory = (
        path.with_name(f".{path.name}.{suffix}") for suffix in ("k3_x9a1b", "archived")
    )
    for file in (legacy_directory / "draft.duckdb", unrelated_directory / "notes.txt"):
        file.parent.mkdir()
        file.touch()
    publish_studies(path)
    assert set(path.parent.iterdir()) == {path, unrelated_directory}


def test_drop_text_copies_deletes_only_the_current_databases_temporary_directories(tmp_path):
    current_directory, other_directory = (
        tmp_path / f"{name}.duckdb.text_k3x9a1b2.duckdb.tmp" for name in ("current", "other")
    )
    for directory in (current_directory, other_directory):
        directory.mkdir()
        (directory / "copy.csv").touch()
    with duckdb.connect(tmp_path / "current.duckdb") as connection:
        drop_text_copies(connection)
    assert not current_directory.exists() and other_directory.exists()


def test_append_scores_accepts_a_log_in_the_default_storage_format(tmp_path):
    scores = pa.table({name: [1] for name in ("study", "episode_id", "model_version", "predict_at", "risk")})
    execute_sql(
        tmp_path / "log.duckdb",
        "create table score_log as select now()::timestamp as scored_at, 2 as study, 1 as episode_id,"
        " 1 as model_version, 1 as predict_at, 1 as risk",
    )
    assert append_scores(scores, tmp_path / "log.duckdb") == 1
    assert execute_sql(tmp_path / "log.duckdb", "select count(*) from score_log") == [(2,)]
