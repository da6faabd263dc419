"""Finds the files of each OMOP table under omop_path."""

import re
import zipfile
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from wardcast.exceptions import ValidationError
from wardcast.sources.request import TableRequest
from wardcast.sources.table_names import (
    DATA_EXTENSION,
    is_data_file,
    is_name_variant,
    is_numbered_partition,
    is_unread_table,
)

# Returns the columns of the table that the file has.
type HeaderReader = Callable[[Path, TableRequest], Collection[str]]


def validate_omop_path(omop_path: str, *, is_database: bool) -> None:
    """Raise unless `omop_path` is a DuckDB file if `is_database`, and a non-empty directory otherwise."""
    path = Path(omop_path)
    subject = f'omop_path "{omop_path}"'
    if not path.exists():
        raise ValidationError(f"{subject} does not exist.")
    if path.is_dir():
        if is_database:
            raise ValidationError(
                f"{subject} is a directory, but omop_schema or its extension implies a DuckDB file."
            )
        if not _list_entries(path):
            raise ValidationError(f"{subject} is an empty directory. Export the OMOP tables into it.")
        return

    with path.open("rb") as file:
        signature = file.read(16)
    hint = "and set omop_path to that directory."
    if signature[8:12] == b"DUCK":
        if not is_database:
            raise ValidationError(
                f"{subject} is a DuckDB file. Set omop_schema to the schema of its tables, such as main."
            )
    elif signature.startswith(b"SQLite format 3"):
        raise ValidationError(
            f"{subject} is a SQLite database. Export its tables to a directory as CSV or Parquet, {hint}"
        )
    elif path.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise ValidationError(f"{subject} is a spreadsheet. Save each sheet to a directory as CSV, {hint}")
    elif zipfile.is_zipfile(path):
        raise ValidationError(f"{subject} is a zip archive. Extract it to a directory, {hint}")
    elif ".tar" in path.suffixes or path.suffix == ".tgz":
        raise ValidationError(f"{subject} is a tar archive. Extract it to a directory, {hint}")
    else:
        raise ValidationError(
            f"{subject} is a file, but not a DuckDB database. Put one file per table in a directory, {hint}"
        )


def find_table_files(directory: Path, table: str) -> list[Path]:
    """Return the file of `table`, the files in its directory, or an empty list if it is absent."""
    entries = _list_entries(directory)
    locations = {
        entry: files
        for entry in entries
        if _is_table_location(entry, table) and (files := _list_files(entry))
    }
    if len(locations) > 1:
        names = " and ".join(entry.name for entry in locations)
        raise ValidationError(f"{names} both contain table {table}. Keep one.")
    for entry in entries:
        is_partition = entry.is_file() and entry not in locations and is_numbered_partition(entry.name, table)
        if is_partition and (not locations or is_data_file(entry.name)):
            raise ValidationError(
                f"{entry.name} looks like a partition of table {table}. {_format_naming_rule(table)}"
            )
    return next(iter(locations.values()), [])


def validate_absent_table(
    directory: Path, table: TableRequest, assigned_files: Collection[Path], read_header: HeaderReader
) -> None:
    """Raise if `table` is required, or is in `directory` under another name or in a subdirectory.

    `assigned_files` are the resolved paths that are read as other inputs. A table of patient data is
    matched more widely than the others, because omitting it would change labels or features.
    """
    has_patient_data = "person_id" in table.get_column_names()
    for entry in _list_entries(directory):
        if entry.resolve() in assigned_files or is_unread_table(entry.name):
            continue
        if is_name_variant(entry.name, table.name, allow_any_prefix=has_patient_data) and _has_content(entry):
            match_reason = "name"
        elif has_patient_data and _has_required_columns(entry, table, read_header):
            match_reason = "columns"
        else:
            continue
        raise ValidationError(
            f"{entry} looks like table {table.name} by its {match_reason}, "
            f"and no file has that table's name. {_format_naming_rule(table.name)}"
        )

    if has_patient_data and (nested_location := next(_find_nested_locations(directory, table.name), None)):
        raise ValidationError(
            f'omop_path "{directory}" has no {table.name} table, but "{nested_location.parent}" does. '
            "Set omop_path to the directory that has all the tables, "
            f"or move {nested_location.name} into omop_path."
        )
    if table.is_required:
        archives = [entry.name for entry in _list_entries(directory) if entry.suffix.lower() == ".zip"]
        hint = (
            f"Extract {archives[0]}." if archives else f"Name its file {table.name}.csv, .csv.gz or .parquet."
        )
        raise ValidationError(f'omop_path "{directory}" has no {table.name} table. {hint}')


def _format_naming_rule(table: str) -> str:
    return (
        f"Save it as CSV or Parquet, named {table}.csv, .csv.gz or .parquet, "
        f"put all partitions in a directory named {table}, or move it out of omop_path."
    )


def _list_entries(directory: Path) -> list[Path]:
    """Return the entries of `directory`, except dotfiles, Spark's marker files and Office's lock files."""
    return sorted(entry for entry in directory.iterdir() if not entry.name.startswith((".", "_", "~$")))


def _has_content(entry: Path) -> bool:
    return entry.is_file() or bool(_list_entries(entry))


def _is_table_location(entry: Path, table: str) -> bool:
    extension = r"(\.parquet|\.csv)?" if entry.is_dir() else DATA_EXTENSION
    return re.fullmatch(table + extension, entry.name, re.IGNORECASE) is not None


def _list_files(location: Path) -> list[Path]:
    if not location.is_dir():
        return [location]
    descendants = location.rglob("[!._]*", recurse_symlinks=True)
    files = sorted(path for path in descendants if not path.is_dir())
    for file in files:
        if not is_data_file(file.name):
            raise ValidationError(
                f"{file} is in a table's directory, but is not CSV or Parquet. Move or rename it."
            )
    return files


def _has_required_columns(entry: Path, table: TableRequest, read_header: HeaderReader) -> bool:
    if not (entry.is_file() and is_data_file(entry.name)):
        return False
    names = read_header(entry, table)
    return all(any(name in names for name in column.names) for column in table.get_required_columns())


def _find_nested_locations(directory: Path, table: str) -> Iterator[Path]:
    """Search two levels down, since an extracted archive often adds one."""
    for pattern in ("[!._]*/*", "[!._]*/[!._]*/*"):
        yield from sorted(entry for entry in directory.glob(pattern) if _is_table_location(entry, table))
