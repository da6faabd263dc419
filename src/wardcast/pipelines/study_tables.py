"""Groups of typed tables in which one transaction replaces all the rows of a study.

A dbt Python model returns one table, so these are written beside it. SQL reads them with `ref_study_table`.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from duckdb import CatalogException, DuckDBPyConnection, DuckDBPyRelation

from wardcast.sources.scans import quote_identifier, quote_literal

type ColumnTypes = Mapping[str, pa.DataType]

# The table `runs` has one row for each study. Its other tables are valid for that row's fingerprint.
RUN_COLUMNS: ColumnTypes = {"input_fingerprint": pa.string()}


@dataclass(frozen=True)
class Batch:
    """Rows of one table. A column is an array or list, or one value for every row. An omitted one is null."""

    table_name: str
    columns: dict[str, Any]

    def to_arrow(self, study: str, types: ColumnTypes) -> pa.Table:
        arrays = {
            name: pa.array(value, types[name])
            for name, value in self.columns.items()
            if isinstance(value, np.ndarray | list | pa.Array)
        }
        row_count = next(map(len, arrays.values()), 1)
        constants = dict.fromkeys(types) | self.columns | {"study": study}
        return pa.table(
            {
                name: arrays[name] if name in arrays else pa.repeat(pa.scalar(value, types[name]), row_count)
                for name, value in constants.items()
            }
        )


def make_batch(table_name: str, /, **columns: Any) -> Batch:
    return Batch(table_name, columns)


class StudyTables:
    """The tables `wardcast_<group_name>__<name>`, for each name in `schemas`. Each has a column `study`.

    `connection` must have no open transaction, so that each study commits independently of dbt's.
    """

    def __init__(
        self,
        connection: DuckDBPyConnection,
        database: str,
        schema: str,
        group_name: str,
        schemas: Mapping[str, ColumnTypes],
    ) -> None:
        self._connection = connection
        self._schemas = {table_name: {"study": pa.string(), **types} for table_name, types in schemas.items()}
        prefix = f"{quote_identifier(database)}.{quote_identifier(schema)}.wardcast_{group_name}__"
        self._names = {table_name: prefix + table_name for table_name in schemas}

    def create_tables(self) -> None:
        """Create each table that is missing or has other columns, which invalidates every cached study."""
        self._connection.begin()
        for table_name, name in self._names.items():
            empty = self._connection.from_arrow(pa.schema(self._schemas[table_name]).empty_table())
            if self._get_schema(name) != (empty.columns, empty.types):
                self._connection.execute(f"drop table if exists {name}")
                empty.create(name)
                self._connection.execute(f"delete from {self._names['runs']}")
        self._connection.commit()

    def read_table(self, table_name: str, study: str | None = None) -> DuckDBPyRelation:
        condition = "true" if study is None else f"study = {quote_literal(study)}"
        return self._connection.sql(f"from {self._names[table_name]} where {condition}")

    def has_results(self, study: str, input_fingerprint: str) -> bool:
        return self.read_table("runs", study).select("input_fingerprint").fetchall() == [(input_fingerprint,)]

    def hash_rows(self) -> DuckDBPyRelation:
        """Return each `study` with the `row_hash` of its rows in all tables, in any order."""
        hashes = " union all ".join(
            f"select study, hash(*columns(*)) as row_hash from {name}" for name in self._names.values()
        )
        return self._connection.sql(
            f"select study, sum(row_hash)::varchar as row_hash from ({hashes}) group by all"
        )

    def replace_study(self, study: str, batches: Iterable[Batch]) -> None:
        """Replace the rows of `study` in every table, or in none."""
        tables: dict[str, list[pa.Table]] = {table_name: [] for table_name in self._names}
        for batch in batches:
            tables[batch.table_name].append(batch.to_arrow(study, self._schemas[batch.table_name]))
        self._connection.begin()
        try:
            for table_name, name in self._names.items():
                self._connection.execute(f"delete from {name} where study = ?", [study])
                if tables[table_name]:
                    self._connection.from_arrow(pa.concat_tables(tables[table_name])).insert_into(name)
        except BaseException:
            self._connection.rollback()
            raise
        self._connection.commit()

    def delete_other_studies(self, studies: Sequence[str]) -> None:
        self._connection.begin()
        for name in self._names.values():
            self._connection.execute(
                f"delete from {name} where not list_contains(?::varchar[], study)", [studies]
            )
        self._connection.commit()

    def _get_schema(self, name: str) -> tuple[list[str], list[Any]] | None:
        try:
            table = self._connection.sql(f"from {name}")
        except CatalogException:
            return None
        return table.columns, table.types
