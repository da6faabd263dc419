"""The input of the manifest: the paths in the settings, and the columns that the SQL models read."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self


@dataclass(frozen=True)
class ColumnRequest:
    """One column. `column_type` is as in the macro read_omop_table, and `names` are its source columns."""

    column_type: str
    names: tuple[str, ...]
    is_required: bool


@dataclass(frozen=True)
class TableRequest:
    """`name` is that of an OMOP table, or the path of a file that a study supplies."""

    name: str
    columns: tuple[ColumnRequest, ...]
    is_required: bool = False

    @classmethod
    def from_declaration(cls, name: str, declaration: dict[str, Any]) -> Self:
        columns = tuple(
            ColumnRequest(column_type.rstrip("!"), tuple(names), column_type.endswith("!"))
            for _, column_type, names in declaration["columns"]
        )
        return cls(name, columns, declaration.get("is_required", False))

    def get_column_names(self, *column_types: str) -> set[str]:
        """Return the source columns of `column_types`, or of all types if it is empty."""
        return {
            name
            for column in self.columns
            if not column_types or column.column_type in column_types
            for name in column.names
        }

    def get_required_columns(self) -> list[ColumnRequest]:
        return [column for column in self.columns if column.is_required]


@dataclass(frozen=True)
class FileRequest:
    omop_path: str | None
    is_database: bool
    omop_tables: tuple[TableRequest, ...]
    supplied_files: tuple[TableRequest, ...]
    encoding: str
    date_format: str | None
    project_directory: Path
    setting_names: tuple[str, ...]

    @classmethod
    def from_json(cls, text: str) -> Self:
        """Parse the output of the macro get_file_request."""
        fields = json.loads(text)
        for key in ("omop_tables", "supplied_files"):
            fields[key] = tuple(TableRequest.from_declaration(*item) for item in fields[key].items())
        fields["project_directory"] = Path(fields["project_directory"])
        fields["setting_names"] = tuple(fields["setting_names"])
        return cls(**fields)
