"""Groups a table's files by layout, and writes the DuckDB table function that reads each group."""

import glob
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import duckdb

from wardcast.exceptions import ValidationError
from wardcast.sources import csv_dialect
from wardcast.sources.request import TableRequest

_NULL_STRINGS = ("", "NULL", "null", "NA", "N/A", "NaT", "\\N")


@dataclass(frozen=True)
class Column:
    name: str
    sql_name: str
    sql_type: str
    is_free_text: bool = False


@dataclass(frozen=True)
class CsvLayout:
    header: csv_dialect.CsvHeader
    compression: str
    encoding: str
    has_mixed_line_endings: bool

    def get_columns(self) -> list[Column]:
        names = enumerate(self.header.column_names)
        return [
            Column(name, f"c{index}", "VARCHAR", bool(csv_dialect.FREE_TEXT_COLUMN.fullmatch(name)))
            for index, name in names
            if name is not None
        ]

    def format_sql(self, files: str, error_option: str) -> str:
        """Declare positional text columns, so that no error of a cast or the sniffer can quote a row."""
        header = self.header
        columns = ", ".join(f"c{index}: 'varchar'" for index in range(len(header.column_names)))
        quote = quote_literal(header.quote)
        return (
            f"read_csv({files}, columns = {{{columns}}}, auto_detect = false, header = true, "
            f"skip = {header.skip_rows}, delim = {quote_literal(header.delimiter)}, quote = {quote}, "
            f"escape = {quote}, compression = '{self.compression}', encoding = '{self.encoding}', "
            f"nullstr = {_format_list(_NULL_STRINGS)}, hive_partitioning = false, "
            f"{error_option} = true)"
        )


@dataclass(frozen=True)
class ParquetLayout:
    schema: tuple[tuple[str, str], ...]

    def get_columns(self) -> list[Column]:
        return [Column(name.lower(), quote_identifier(name), sql_type) for name, sql_type in self.schema]


@dataclass(frozen=True)
class Scan:
    """Files of one layout, which DuckDB reads together without unifying types.

    `copy_table` names a table that holds their rows, if DuckDB cannot read the files directly.
    """

    layout: CsvLayout | ParquetLayout
    files: tuple[Path, ...]
    copy_table: str | None = None

    def format_sql(self, *, store_rejects: bool) -> str:
        """Malformed CSV lines go to DuckDB's temporary reject tables if `store_rejects`, else are skipped."""
        if self.copy_table:
            return self.copy_table
        files = _format_file_list(self.files)
        if isinstance(self.layout, ParquetLayout):
            return f"read_parquet({files}, hive_partitioning = false)"
        return self.layout.format_sql(files, "store_rejects" if store_rejects else "ignore_errors")


def plan_scans(
    connection: duckdb.DuckDBPyConnection, files: Sequence[Path], table: TableRequest, encoding: str
) -> list[Scan]:
    groups: dict[CsvLayout | ParquetLayout, list[Path]] = defaultdict(list)
    for path in files:
        if _is_parquet(path):
            groups[_read_parquet_layout(connection, path)].append(path)
        else:
            groups[_detect_csv_layout(path, table, encoding)].append(path)
    return [Scan(layout, tuple(paths)) for layout, paths in groups.items()]


def read_column_names(
    connection: duckdb.DuckDBPyConnection, encoding: str, path: Path, table: TableRequest
) -> set[str]:
    """Return the columns of a file that is not known to be `table`. An unreadable file has none."""
    try:
        if _is_parquet(path):
            return {column.name for column in _read_parquet_layout(connection, path).get_columns()}
        return set(filter(None, csv_dialect.detect_header(path, table, encoding).column_names))
    except ValidationError, OSError:
        return set()


def quote_identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def quote_literal(text: str) -> str:
    """Quote `text` for SQL. A bound parameter would make DuckDB import pandas."""
    return "'" + text.replace("'", "''") + "'"


def _is_parquet(path: Path) -> bool:
    return path.suffix.lower() == ".parquet"


def _detect_csv_layout(path: Path, table: TableRequest, encoding: str) -> CsvLayout:
    header = csv_dialect.detect_header(path, table, encoding)
    has_mixed_line_endings = csv_dialect.has_mixed_line_endings(path, encoding)
    return CsvLayout(header, csv_dialect.get_compression(path), encoding, has_mixed_line_endings)


def _read_parquet_layout(connection: duckdb.DuckDBPyConnection, path: Path) -> ParquetLayout:
    sql = Scan(ParquetLayout(()), (path,)).format_sql(store_rejects=False)
    try:
        rows = connection.execute(f"describe from {sql}").fetchall()
    except duckdb.Error:
        raise ValidationError(
            f"{path} is truncated, or is not a readable Parquet file. Export or copy it again."
        ) from None
    return ParquetLayout(tuple((name, sql_type) for name, sql_type, *_ in rows))


def _format_file_list(files: Collection[Path]) -> str:
    return _format_list([glob.escape(str(path)) for path in files])


def _format_list(items: Collection[str]) -> str:
    return f"[{', '.join(map(quote_literal, items))}]"
