"""Copies the requested columns of OMOP tables from one snapshot of PostgreSQL into DuckDB."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import metadata
from typing import Any

import pyarrow as pa

from wardcast.exceptions import ValidationError
from wardcast.sources.scans import quote_identifier

# libpq reads the host and the credentials from the environment, so this module never handles them.
CONNECTION_URI = "postgresql://?client_encoding=UTF8&fallback_application_name=wardcast"

# Maps a substring of an error to the cause that is reported instead. The driver's messages name the user and
# the host, and the server's can quote a row.
CONNECTION_ERROR_CAUSES = {
    "no password supplied": "it asks for a password. Set PGPASSWORD or PGPASSFILE",
    "authentication failed": "it refused the user or the password. Check PGUSER and PGPASSWORD or PGPASSFILE",
    "pg_hba.conf": "its pg_hba.conf does not allow this connection",
    "does not exist": "the database, the role or a certificate does not exist. Check PGDATABASE and PGUSER",
    "permission denied": "the role may not connect to that database",
    "SSL": "TLS negotiation failed. Check PGSSLMODE and the certificates",
    "could not translate host name": "the host name cannot be resolved. Check PGHOST",
    "Is the server running": "no server answers. Check PGHOST and PGPORT, and that it is running",
    "timeout expired": "the connection timed out. Check PGHOST and PGPORT",
}
QUERY_ERROR_CAUSES = {
    "SQLSTATE 42501": "the role may not read all of it. It needs usage on the schema, select on the table, "
    "and no row security that hides rows",
    "read-only transaction": "reading it would write to the source",
    "invalid byte sequence": "it contains text that is not valid in the database's encoding",
    "statement timeout": "the server cancelled the query. Raise its statement_timeout",
    "conflict with recovery": "a standby cancelled the query because of a recovery conflict. "
    "See max_standby_streaming_delay",
}

# information_schema omits objects that the role cannot read, which would then appear to be absent. A column's
# type is identified by its output function, which a domain shares with its base type.
SCHEMA_COLUMNS_SQL = """
    select relname::text, attname::text, typoutput::text
    from pg_class
    join pg_namespace on pg_namespace.oid = relnamespace
    left join pg_attribute on attrelid = pg_class.oid and attnum > 0 and not attisdropped
    left join pg_type on pg_type.oid = atttypid
    where nspname = $1 and relkind in ('r', 'p', 'v', 'm', 'f')
    order by relname, attnum"""

# TRUNCATE is not MVCC-safe: a table reloaded between the snapshot and the lock would be read as empty.
RELOADED_TABLES_SQL = """
    select 1
    from pg_locks left join pg_class on pg_class.oid = relation
    where pid = pg_backend_pid() and locktype = 'relation'
        and (pg_class.oid is null or relfilenode not in (0, pg_relation_filenode(relation)))"""


@dataclass(frozen=True)
class RequestedTable:
    """`numeric_columns` is the subset of `columns` with measured values. `target_table` is in DuckDB."""

    name: str
    columns: list[str]
    numeric_columns: list[str]
    is_required: bool
    target_table: str


def copy_tables(session: Any, schema: str, requested_tables: list[RequestedTable]) -> pa.Table:
    """Replace the copies of `requested_tables` in one transaction. Return one row per table."""
    row_counts = {}
    with _connect() as connection, connection.cursor() as source, session.cursor() as target:
        with _translate_read_errors("the list of tables"):
            source.execute("begin isolation level repeatable read, read only")
            # With row_security off, a policy that would filter rows raises an error.
            source.execute("set local row_security = off")
            [(version,)] = _fetch_rows(source, "select split_part(current_setting('server_version'), ' ', 1)")
            queries = _build_queries(source, schema, requested_tables)
        _lock_tables(source, queries)

        target.begin()
        for table in requested_tables:
            target.execute(f"drop table if exists {table.target_table}")
            if table.name in queries:
                with _translate_read_errors(f"table {table.name}"):
                    row_counts[table.name] = _stream_rows(
                        source, queries[table.name], target, table.target_table
                    )
        target.commit()

    return pa.table(
        {
            "source_table": pa.array([table.name for table in requested_tables], pa.string()),
            "row_count": pa.array([row_counts.get(table.name) for table in requested_tables], pa.int64()),
            "server_version": pa.array([version] * len(requested_tables), pa.string()),
            "driver_version": pa.array(
                [metadata.version("adbc-driver-postgresql")] * len(requested_tables), pa.string()
            ),
        }
    )


def _connect() -> Any:
    try:
        from adbc_driver_postgresql import dbapi
    except ImportError:
        raise ValidationError(
            "postgres_schema needs wardcast's extra `postgres`. In a clone: pip install -e '.[postgres]'"
        ) from None
    try:
        return dbapi.connect(CONNECTION_URI, autocommit=True)
    except dbapi.Error as error:
        cause = _get_error_cause(
            error, CONNECTION_ERROR_CAUSES, "run psql in the same environment to see the cause"
        )
        raise ValidationError(f"Could not connect to PostgreSQL: {cause}.") from None


def _get_error_cause(error: Exception, causes: dict[str, str], default: str) -> str:
    message = f"SQLSTATE {getattr(error, 'sqlstate', '')} {error}"
    return next((cause for substring, cause in causes.items() if substring in message), default)


@contextmanager
def _translate_read_errors(object_name: str) -> Iterator[None]:
    from adbc_driver_manager import Error

    try:
        yield
    except (Error, OSError, pa.ArrowException) as error:
        cause = _get_error_cause(
            error,
            QUERY_ERROR_CAUSES,
            "the query failed or was interrupted. See the server's log for the cause",
        )
        raise ValidationError(
            f"Could not read {object_name} from PostgreSQL: {cause}. Nothing was replaced."
        ) from None


def _fetch_rows(source: Any, query: str, *parameters: str) -> list[Any]:
    source.execute(query, parameters or None)
    return list(source.fetchall())


def _build_queries(
    source: Any, requested_schema: str, requested_tables: list[RequestedTable]
) -> dict[str, str]:
    """Return the select statement for each of `requested_tables` that exists in the source."""
    schemas = [name for (name,) in _fetch_rows(source, "select nspname::text from pg_namespace")]
    schema = (
        requested_schema
        if requested_schema in schemas
        else _match_name(requested_schema, schemas, "The database")
    )
    if schema is None:
        raise ValidationError(
            f'PostgreSQL has no schema "{requested_schema}". Check postgres_schema and PGDATABASE.'
        )
    types: dict[str, dict[str, str]] = {}
    for relation, column, output_function in _fetch_rows(source, SCHEMA_COLUMNS_SQL, schema):
        types.setdefault(relation, {})[column or ""] = output_function

    queries = {}
    for table in requested_tables:
        if name := _match_name(table.name, list(types), f'PostgreSQL schema "{schema}"'):
            columns = _build_select_list(table, types[name])
            queries[table.name] = f"select {columns} from {quote_identifier(schema)}.{quote_identifier(name)}"
        elif table.is_required:
            raise ValidationError(
                f'PostgreSQL schema "{schema}" has no {table.name} table. Check postgres_schema.'
            )
    return queries


def _build_select_list(table: RequestedTable, types: dict[str, str]) -> str:
    parent_label = f"PostgreSQL table {table.name}"
    expressions = [
        f"{_build_cast(quote_identifier(name), types[name], column in table.numeric_columns)} "
        f"as {quote_identifier(column)}"
        for column in table.columns
        if (name := _match_name(column, list(types), parent_label))
    ]
    if not expressions:
        raise ValidationError(f"{parent_label} has none of the columns {', '.join(table.columns)}.")
    return ", ".join(expressions)


def _build_cast(column: str, output_function: str, is_number: bool) -> str:
    """Return SQL that casts `column` to a type whose values the driver transfers to DuckDB correctly."""
    type_name = output_function.removesuffix("out").removesuffix("_")
    if type_name in ("int2", "int4", "int8", "float4", "float8"):
        return f"{column}::{type_name}"
    if type_name in ("date", "timestamp", "timestamptz"):
        # Infinity overflows in the driver. Staging reads the years 2 and 9999 as null.
        return (
            f"case when {column} > '9999-01-01' then '9999-01-01'"
            f" when {column} < '0002-01-01' then '0002-01-01' else {column}::{type_name} end"
        )
    # An id is cast to text to preserve every digit. A measured value is cast to float8, because decimal_mark
    # would apply to text.
    return f"{column}::float8" if type_name == "numeric" and is_number else f"{column}::text"


def _match_name(name: str, names: list[str], parent_label: str) -> str | None:
    matches = [candidate for candidate in names if candidate.lower() == name.lower()]
    if len(matches) > 1:
        raise ValidationError(
            f"{parent_label} has both {' and '.join(map(quote_identifier, matches))}. "
            f"Only one can be read as {name}."
        )
    return matches[0] if matches else None


def _lock_tables(source: Any, queries: dict[str, str]) -> None:
    """Lock each table against TRUNCATE and DROP, and detect a missing grant before the copy starts."""
    for name, query in queries.items():
        with _translate_read_errors(f"table {name}"):
            _fetch_rows(source, f"{query} limit 0")
    with _translate_read_errors("the list of tables"):
        if _fetch_rows(source, RELOADED_TABLES_SQL):
            raise ValidationError(
                "PostgreSQL's tables were being reloaded when the copy started. Build again after the reload."
            )


def _stream_rows(source: Any, query: str, target: Any, target_table: str) -> int:
    source.execute(query)
    batches = source.fetch_record_batch()
    target.from_arrow(batches.schema.empty_table()).create(target_table)
    row_count = 0
    for batch in batches:
        # A registered view would retain every batch in memory until the commit, so insert directly.
        target.from_arrow(batch).insert_into(target_table)
        row_count += batch.num_rows
    return row_count
