"""Loads the files that DuckDB cannot read directly into text tables, through a normalized temporary file.

DuckDB's strict mode rejects mixed line endings, and its lenient mode accepts extra fields and unterminated
quotes. Both modes miscount the lines to skip if those have quotes.
"""

import glob
import hashlib
import shutil
from dataclasses import replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from wardcast.exceptions import ValidationError
from wardcast.sources.csv_dialect import open_text
from wardcast.sources.scans import CsvLayout, Scan, quote_identifier, quote_literal

_SCHEMA = "wardcast_text_copies"
_SUFFIX = ".duckdb.tmp"


def drop_text_copies(connection: duckdb.DuckDBPyConnection) -> None:
    connection.execute(f"drop schema if exists {_SCHEMA} cascade")
    # A killed build can leave a temporary directory. This connection holds the database's lock, so no other
    # build is using the directory.
    if database_path := get_database_path(connection):
        for directory in database_path.parent.glob(f"{glob.escape(database_path.name)}.text_*{_SUFFIX}/"):
            shutil.rmtree(directory)


def ensure_readable(connection: duckdb.DuckDBPyConnection, scan: Scan) -> Scan:
    """Return `scan` if DuckDB can read its files directly, and otherwise a scan of their copy."""
    layout = scan.layout
    if not (
        isinstance(layout, CsvLayout) and (layout.has_mixed_line_endings or layout.header.has_quoted_preamble)
    ):
        return scan

    digest = hashlib.sha256(repr(scan).encode()).hexdigest()[:16]
    table = f"{_SCHEMA}.{quote_identifier(f'{scan.files[0].name} {digest}')}"
    columns = ", ".join(f"c{index} varchar" for index in range(len(layout.header.column_names)))
    connection.execute(f"create schema if not exists {_SCHEMA}")
    connection.execute(f"create or replace table {table} ({columns}, filename varchar)")
    with _create_temporary_directory(connection) as directory:
        copy_path = Path(directory) / "copy.csv"
        copy_scan = Scan(replace(layout, compression="none", encoding="utf-8"), (copy_path,))
        for path in scan.files:
            with (
                open_text(path, layout.encoding, newline=None) as source,
                copy_path.open("w", encoding="utf-8", newline="") as target,
            ):
                # Blank lines replace the preamble, so that errors give the original line numbers.
                target.writelines("\n" for _ in islice(source, layout.header.skip_rows))
                shutil.copyfileobj(source, target)
            _insert_rows(connection, table, copy_scan, path)
    return replace(scan, copy_table=table)


def _create_temporary_directory(connection: duckdb.DuckDBPyConnection) -> TemporaryDirectory[str]:
    """Create the directory beside the database file, under a git-ignored name: it holds patient data."""
    if database_path := get_database_path(connection):
        return TemporaryDirectory(_SUFFIX, f"{database_path.name}.text_", database_path.parent)
    return TemporaryDirectory(_SUFFIX)


def get_database_path(connection: duckdb.DuckDBPyConnection) -> Path | None:
    query = "select path from duckdb_databases() where database_name = current_database()"
    [(database_path,)] = connection.execute(query).fetchall()
    return Path(database_path) if database_path else None


def _insert_rows(connection: duckdb.DuckDBPyConnection, table: str, copy_scan: Scan, path: Path) -> None:
    # Each cursor has its own reject tables.
    with connection.cursor() as cursor:
        try:
            source = copy_scan.format_sql(store_rejects=True)
            cursor.execute(f"insert into {table} select *, {quote_literal(str(path))} from {source}")
        except duckdb.InvalidInputException:
            # DuckDB's message can quote a row.
            raise ValidationError(f"{path} cannot be parsed as CSV. Export it again.") from None
        [(line_count, first_line)] = cursor.execute(
            r"select count(distinct line), min(line) from reject_errors where regexp_matches(csv_line, '\S')"
        ).fetchall()
    if line_count:
        raise ValidationError(
            f"{path} has {line_count} malformed line(s), first at line {first_line}. "
            "It may be truncated or incorrectly quoted: export it again."
        )
