"""Copies the result tables to a file that readers can hold open while the next build runs."""

import glob
import shutil
from collections.abc import Iterable
from pathlib import Path

import duckdb
import pyarrow as pa

from wardcast.exceptions import ValidationError
from wardcast.files import STORAGE_VERSION, replace_file
from wardcast.pipelines.settings import load_output_settings
from wardcast.sources.scans import quote_identifier, quote_literal
from wardcast.sources.text_copies import get_database_path

# Identifies published tables, so that a user-defined table is never replaced.
TABLE_COMMENT = "Published by wardcast, and replaced by its next build"
NEW_FILE_NAME, PREVIOUS_FILE_NAME = "draft.duckdb", "old.duckdb"


def publish_results(session: duckdb.DuckDBPyConnection, result_tables: duckdb.DuckDBPyRelation) -> pa.Table:
    """Publish the tables that `result_tables` lists by `name` and `relation`, and return their names.

    A row with a `view_query` is published as that view.
    Nothing is published if the output settings give no publish path.
    """
    path = load_output_settings(result_tables).get_publish_path(get_database_path(session))
    rows = result_tables.select("name, relation, view_query").fetchall() if path else []
    if path:
        tables = [(name, relation) for name, relation, view_query in rows if view_query is None]
        views = [(name, view_query) for name, _, view_query in rows if view_query is not None]
        publish_tables(session, tables, path, bool(result_tables.filter("is_synthetic").fetchall()), views)
    return pa.table({"name": pa.array([name for name, *_ in rows], pa.string())})


def publish_tables(
    session: duckdb.DuckDBPyConnection,
    tables: Iterable[tuple[str, str]],
    path: Path,
    is_synthetic: bool,
    views: Iterable[tuple[str, str]] = (),
) -> None:
    """Write a database that atomically replaces `path`.

    `tables` are (name, relation) pairs, and a name may have a schema. `views` are (name, query) pairs.
    """
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    # A killed process leaves patient rows in this directory. It therefore has no leading dot, has mode 0o700,
    # and is deleted by the next call.
    temporary_directory = path.with_name(f"{path.name}.publishing.duckdb.tmp")
    _delete_temporary_directories(path)
    temporary_directory.mkdir(mode=0o700)
    try:
        new_path, previous_path = (
            temporary_directory / NEW_FILE_NAME,
            temporary_directory / PREVIOUS_FILE_NAME,
        )
        _write_tables(session, tables, new_path)
        _write_views(views, new_path)
        # Copy `path` last, to include objects that a user created while the tables were being written.
        if path.exists():
            _copy_previous(path, previous_path, is_synthetic)
            _copy_user_objects(previous_path, new_path, path)
        replace_file(new_path, path)
        # The previous write-ahead log does not match the new file, which already includes its changes.
        _get_wal_path(path).unlink(missing_ok=True)
    finally:
        shutil.rmtree(temporary_directory)


def _get_wal_path(database_path: Path) -> Path:
    return database_path.with_name(f"{database_path.name}.wal")


def _delete_temporary_directories(path: Path) -> None:
    """Delete the temporary directories of killed builds, including the dot-prefixed ones of old releases."""
    name = glob.escape(path.name)
    for pattern in (f"{name}.publishing.duckdb.tmp/", f".{name}.????????/"):
        for directory in path.parent.glob(pattern):
            if all(
                entry.name.startswith((NEW_FILE_NAME, PREVIOUS_FILE_NAME)) for entry in directory.iterdir()
            ):
                shutil.rmtree(directory)


def _write_tables(
    session: duckdb.DuckDBPyConnection, tables: Iterable[tuple[str, str]], new_path: Path
) -> None:
    session.execute(
        f"attach {quote_literal(str(new_path))} as wardcast_published (storage_version '{STORAGE_VERSION}')"
    )
    try:
        for name, relation in tables:
            schema, _, table_name = name.rpartition(".")
            schema = f"wardcast_published.{quote_identifier(schema or 'main')}"
            table = f"{schema}.{quote_identifier(table_name)}"
            session.execute(f"create schema if not exists {schema}")
            session.execute(f"create table {table} as from {relation}")
            session.execute(f"comment on table {table} is {quote_literal(TABLE_COMMENT)}")
    finally:
        session.execute("detach wardcast_published")


def _write_views(views: Iterable[tuple[str, str]], new_path: Path) -> None:
    with duckdb.connect(new_path) as connection:
        for name, query in views:
            connection.execute(f"create view {quote_identifier(name)} as {query}")
            connection.execute(f"comment on view {quote_identifier(name)} is {quote_literal(TABLE_COMMENT)}")


def _drop_published_relations(connection: duckdb.DuckDBPyConnection) -> None:
    for kind in ("view", "table"):
        query = f"select schema_name, {kind}_name from duckdb_{kind}s() where comment = ?"
        for schema, name in connection.execute(query, [TABLE_COMMENT]).fetchall():
            connection.execute(f"drop {kind} {quote_identifier(schema)}.{quote_identifier(name)}")


def _validate_previous_copy(connection: duckdb.DuckDBPyConnection, path: Path, is_synthetic: bool) -> None:
    tables = connection.sql("select table_name, comment from duckdb_tables() order by all").fetchall()
    if not any(comment == TABLE_COMMENT for _, comment in tables):
        raise _build_unrecognized_file_error(path)
    triggers = connection.sql("select trigger_name from duckdb_triggers()").fetchall()
    if names := [name for name, comment in tables if comment != TABLE_COMMENT] + [
        name for (name,) in triggers
    ]:
        raise ValidationError(
            f"{path} is not a copy of wardcast's results alone: replacing it would delete {', '.join(names)}."
            " Move those objects to another database, or set publish_path to another file."
        )
    if is_synthetic and connection.sql("from studies where not is_synthetic").fetchall():
        raise ValidationError(f"{path} holds results from real data, which the demo does not replace.")


def _copy_previous(path: Path, previous_path: Path, is_synthetic: bool) -> None:
    """Copy and validate the database at `path`, on which a reader may hold a lock."""
    shutil.copyfile(path, previous_path)
    if _get_wal_path(path).exists():
        shutil.copyfile(_get_wal_path(path), _get_wal_path(previous_path))
    try:
        with duckdb.connect(previous_path) as connection:
            _validate_previous_copy(connection, path, is_synthetic)
    except duckdb.Error:
        raise _build_unrecognized_file_error(path) from None


def _build_unrecognized_file_error(path: Path) -> ValidationError:
    return ValidationError(
        f"{path} exists and is not a copy of wardcast's results. Set publish_path to another file."
    )


def _copy_user_objects(previous_path: Path, new_path: Path, path: Path) -> None:
    """Copy the views, macros, schemas, sequences, types and indexes that users created."""
    try:
        with duckdb.connect(previous_path) as connection:
            indexes = connection.sql("select sql from duckdb_indexes()").fetchall()
            _drop_published_relations(connection)
            connection.execute(f"attach {quote_literal(str(new_path))} as new_database")
            connection.execute(
                f"copy from database {previous_path.stem} to new_database (schema); use new_database"
            )
            for (statement,) in indexes:
                connection.execute(statement)
    except duckdb.Error as error:
        # Other errors, such as that of a unique index, can quote a row.
        cause = (
            error
            if isinstance(error, duckdb.CatalogException | duckdb.BinderException)
            else type(error).__name__
        )
        raise ValidationError(
            f"{path} was not replaced, because a view, macro or index in it cannot be recreated."
            f" Drop that object, or set publish_path to another file. Cause: {cause}"
        ) from None
