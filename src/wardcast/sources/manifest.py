"""Builds the manifest: one row per scan or error, with paths, dialects and formats, and no patient data."""

import hashlib
import json
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import duckdb

from wardcast.exceptions import ValidationError
from wardcast.sources.csv_dialect import validate_encoding
from wardcast.sources.date_formats import infer_date_formats
from wardcast.sources.discovery import find_table_files, validate_absent_table, validate_omop_path
from wardcast.sources.profiling import find_date_patterns, find_decimal_comma_columns
from wardcast.sources.request import FileRequest, TableRequest
from wardcast.sources.scans import CsvLayout, Scan, plan_scans, quote_literal, read_column_names
from wardcast.sources.settings_files import validate_unique_keys
from wardcast.sources.text_copies import drop_text_copies, ensure_readable

type ManifestRow = dict[str, Any]

_SCHEMA = {
    "source_table": "varchar",
    "is_supplied": "boolean",
    "files": ["varchar"],
    "format": "varchar",
    "compression": "varchar",
    "encoding": "varchar",
    "delimiter": "varchar",
    "quote": "varchar",
    "skip_rows": "integer",
    "has_mixed_line_endings": "boolean",
    "column_count": "integer",
    "columns": [
        {
            "name": "varchar",
            "sql_name": "varchar",
            "sql_type": "varchar",
            "is_free_text": "boolean",
            "decimal_mark": "varchar",
            "date_formats": ["varchar"],
        }
    ],
    "scan_sql": "varchar",
    "byte_count": "bigint",
    "modified_epoch": "bigint",
    "stat_digest": "varchar",
    "error": "varchar",
}


def build_manifest(connection: duckdb.DuckDBPyConnection, request_json: str) -> duckdb.DuckDBPyRelation:
    # A separate cursor commits the text copies immediately, outside dbt's transaction.
    with connection.cursor() as cursor:
        drop_text_copies(cursor)
        rows = describe_files(cursor, FileRequest.from_json(request_json))
    digest = hashlib.md5(request_json.encode(), usedforsecurity=False).hexdigest()
    # The row without a source_table records the digest even if no file is requested.
    rows_json, schema_json = quote_literal(json.dumps([{}, *rows])), quote_literal(json.dumps([_SCHEMA]))
    return connection.sql(
        f"select entry.*, '{digest}' as request_digest "
        f"from (select unnest(from_json({rows_json}, {schema_json})) as entry)"
    )


def describe_files(connection: duckdb.DuckDBPyConnection, request: FileRequest) -> list[ManifestRow]:
    """Return errors as rows, which dbt reports without a traceback.

    An error in a supplied file has that file's `source_table`, and stops only the models that read it.
    """
    try:
        validate_unique_keys(request.project_directory, sys.argv, request.setting_names)
        validate_encoding(request.encoding)
        rows = _describe_export(connection, _find_omop_files(connection, request), request, is_supplied=False)
    except (ValidationError, OSError) as error:
        return [{"error": str(error)}]

    for table in request.supplied_files:
        try:
            if not Path(table.name).is_file():
                raise ValidationError(f'file "{table.name}" does not exist.')
            rows += _describe_export(connection, {table: [Path(table.name)]}, request, is_supplied=True)
        except (ValidationError, OSError) as error:
            rows.append({"source_table": table.name, "is_supplied": True, "error": str(error)})
    return rows


def _find_omop_files(
    connection: duckdb.DuckDBPyConnection, request: FileRequest
) -> dict[TableRequest, list[Path]]:
    if request.omop_path is None:
        return {}
    validate_omop_path(request.omop_path, is_database=request.is_database)
    if request.is_database:
        return {}

    directory = Path(request.omop_path)
    files = {table: find_table_files(directory, table.name) for table in request.omop_tables}
    assigned_files = {path.resolve() for paths in files.values() for path in paths}
    assigned_files |= {Path(table.name).resolve() for table in request.supplied_files}
    read_header = partial(read_column_names, connection, request.encoding)
    # An absent required table explains the other absences, so it is reported first.
    for table in sorted(files, key=lambda table: not table.is_required):
        if not files[table]:
            validate_absent_table(directory, table, assigned_files, read_header)
    return files


def _describe_export(
    connection: duckdb.DuckDBPyConnection,
    files: dict[TableRequest, list[Path]],
    request: FileRequest,
    *,
    is_supplied: bool,
) -> list[ManifestRow]:
    scans = {
        table: [
            ensure_readable(connection, scan)
            for scan in plan_scans(connection, paths, table, request.encoding)
        ]
        for table, paths in files.items()
    }
    date_patterns = {
        table: [
            pattern
            for scan in table_scans
            for pattern in find_date_patterns(connection, scan, table.get_column_names("timestamp", "date"))
        ]
        for table, table_scans in scans.items()
    }
    export_patterns = [pattern for patterns in date_patterns.values() for pattern in patterns]

    rows = []
    for table, table_scans in scans.items():
        number_columns = table.get_column_names("number", "bound")
        comma_columns = {
            name
            for scan in table_scans
            for name in find_decimal_comma_columns(connection, scan, number_columns)
        }
        for scan in table_scans:
            row = _describe_scan(scan)
            row.update(source_table=table.name, is_supplied=is_supplied)
            for column in row["columns"]:
                has_decimal_comma = row.get("delimiter") == ";" and column["name"] in comma_columns
                column["decimal_mark"] = "," if has_decimal_comma else "."
                column["date_formats"] = infer_date_formats(
                    column["name"], date_patterns[table], export_patterns, request.date_format
                )
            rows.append(row)
    return rows


def _describe_scan(scan: Scan) -> ManifestRow:
    layout = scan.layout
    row: ManifestRow = {
        "files": [str(path) for path in scan.files],
        "format": "parquet",
        "columns": [vars(column).copy() for column in layout.get_columns()],
        "scan_sql": scan.format_sql(store_rejects=True),
    } | _get_fingerprint(scan.files)
    if isinstance(layout, CsvLayout):
        row |= {
            "format": "csv",
            "compression": layout.compression,
            "encoding": layout.encoding,
            "delimiter": layout.header.delimiter,
            "quote": layout.header.quote,
            "skip_rows": layout.header.skip_rows,
            "has_mixed_line_endings": layout.has_mixed_line_endings,
            "column_count": len(layout.header.column_names),
        }
    return row


def _get_fingerprint(files: Sequence[Path]) -> ManifestRow:
    """Return what a partial build, and a table that may be reused, need to detect a change to `files`."""
    stat_results = [path.stat() for path in files]
    # Any write or replacement changes the ctime, even one that restores the size and the mtime.
    stat_fields = [
        (result.st_size, result.st_mtime_ns, result.st_ctime_ns, result.st_ino) for result in stat_results
    ]
    return {
        "byte_count": sum(stat_result.st_size for stat_result in stat_results),
        "modified_epoch": max(stat_result.st_mtime_ns for stat_result in stat_results) // 10**9,
        "stat_digest": hashlib.sha256(repr(stat_fields).encode()).hexdigest(),
    }
