"""Detects the header and dialect of a delimited file. No result or error contains text from its rows."""

import csv
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from wardcast.exceptions import ValidationError
from wardcast.sources.request import TableRequest

# The codec that decodes as DuckDB's reader does, for each value of source_encoding.
_CODECS = {"utf-8": "utf-8-sig", "latin-1": "latin-1", "utf-16": "utf-16-le"}
_DELIMITERS = ",;\t|"
_MAX_HEADER_LINE_NUMBER = 100
_CHUNK_SIZE = 2**20
# Columns in which two unbalanced quotes can merge rows. Staging checks them, whether or not it reads them.
FREE_TEXT_COLUMN = re.compile(r"[a-z_]+_(value|string|name|reason)|sig")


@dataclass(frozen=True)
class CsvHeader:
    """`column_names` has one item per column, which is None for a column that is neither read nor checked."""

    delimiter: str
    quote: str
    skip_rows: int
    has_quoted_preamble: bool
    column_names: tuple[str | None, ...]


def validate_encoding(encoding: str) -> None:
    """Raise unless `encoding` is built into DuckDB, which would otherwise download an extension."""
    if encoding not in _CODECS:
        raise ValidationError(
            f'source_encoding must be one of {", ".join(_CODECS)}, not "{encoding}". '
            "For Windows-1252, use latin-1. Save files in any other encoding as UTF-8."
        )


def get_compression(path: Path) -> str:
    return "gzip" if path.suffix.lower() == ".gz" else "none"


def detect_header(path: Path, table: TableRequest, encoding: str) -> CsvHeader:
    """Return the first of the leading lines that names the most columns of `table`."""
    with open_text(path, encoding) as file:
        lines = list(islice(file, _MAX_HEADER_LINE_NUMBER))
    if not "".join(lines).strip():
        raise ValidationError(f"{path} is empty. Export it again with a header line, or remove it.")

    expected_names = table.get_column_names()
    candidates = [
        (index, delimiter, _normalize_names(_split_line(line.lstrip("\ufeff"), delimiter), expected_names))
        for delimiter in _DELIMITERS
        for index, line in enumerate(lines)
    ]
    skip_rows, delimiter, names = max(
        candidates, key=lambda candidate: (len(expected_names.intersection(candidate[2])), -candidate[0])
    )
    if expected_names.isdisjoint(names):
        required_names = ", ".join(dict.fromkeys(column.names[0] for column in table.get_required_columns()))
        raise ValidationError(
            f"{path} has no header with the columns {required_names} "
            f"in its first {_MAX_HEADER_LINE_NUMBER} lines. "
            f'Add one, or check source_encoding, which is "{encoding}".'
        )

    id_names = table.get_column_names("id")
    id_indexes = [index for index, name in enumerate(names) if name in id_names]
    for line in lines[:skip_rows]:
        record = _split_line(line, delimiter)
        if len(record) == len(names) and _is_data_row(record, id_indexes):
            raise ValidationError(
                f"{path} has data above its header, which is line {skip_rows + 1}. "
                "Move the header above the data."
            )

    # The vocabulary's tab-separated files quote nothing, and have unbalanced quotes in names.
    is_vocabulary = table.name == "concept" and delimiter == "\t"
    return CsvHeader(
        delimiter,
        quote="" if is_vocabulary and '"' not in lines[skip_rows] else '"',
        skip_rows=skip_rows,
        has_quoted_preamble=any('"' in line for line in lines[:skip_rows]),
        column_names=tuple(
            name if name in expected_names or FREE_TEXT_COLUMN.fullmatch(name) else None for name in names
        ),
    )


def has_mixed_line_endings(path: Path, encoding: str) -> bool:
    """Decode the whole file, which also verifies its encoding and its gzip checksum."""
    with open_text(path, encoding) as file:
        while chunk := file.read(_CHUNK_SIZE):
            if encoding == "latin-1" and not chunk.isascii() and re.search("[\x80-\x9f]", chunk):
                raise ValidationError(
                    f"{path} has characters outside Latin-1, such as Windows-1252 quotes, and "
                    'source_encoding is "latin-1". Save the files as UTF-8, and remove source_encoding.'
                )
        return isinstance(file.newlines, tuple)


def _split_line(line: str, delimiter: str) -> list[str]:
    """Parse one line alone, so that an unbalanced quote in a title does not extend over the header."""
    return next(csv.reader([line[: csv.field_size_limit()]], delimiter=delimiter, skipinitialspace=True))


def _normalize_names(fields: list[str], expected_names: set[str]) -> list[str]:
    """Ignore case and padding. Read `Person ID` as `person_id`, unless the header has that name too."""
    names = [field.strip().strip('"').lower() for field in fields]
    absent_names = expected_names.difference(names)
    return [
        snake_case_name
        if name not in expected_names and (snake_case_name := "_".join(name.split())) in absent_names
        else name
        for name in names
    ]


def _is_data_row(record: list[str], id_indexes: list[int]) -> bool:
    has_id = any(re.fullmatch(r"\s*-?\d+\s*", record[index]) for index in id_indexes[:1])
    return has_id and sum(map(bool, record)) > 1


@contextmanager
def open_text(path: Path, encoding: str, newline: str | None = "") -> Iterator[io.TextIOWrapper]:
    """Open `path` as `open` would, and turn a decoding or gzip error into a message that quotes no data."""
    try:
        with (
            gzip.open(path) if get_compression(path) == "gzip" else path.open("rb") as binary_file,
            io.TextIOWrapper(binary_file, _CODECS[encoding], newline=newline) as file,
        ):
            yield file
    except UnicodeError:
        raise ValidationError(
            f"{path} is not {encoding} text. Set source_encoding to the files' encoding "
            f"({', '.join(_CODECS)}), or save them as UTF-8."
        ) from None
    except EOFError, gzip.BadGzipFile, zlib.error:
        raise ValidationError(
            f"{path} is truncated, or is not a gzip file. Export or copy it again."
        ) from None
