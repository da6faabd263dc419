"""Aggregates the text columns of a scan in DuckDB over all rows, so results do not depend on row order."""

from collections.abc import Collection
from typing import Any

import duckdb

from wardcast.exceptions import ValidationError
from wardcast.sources.date_formats import DatePattern
from wardcast.sources.scans import CsvLayout, Scan

_DAY_OVER_12 = "(1[3-9]|2[0-9]|3[01])"
_MONTH_NUMBER = "(0?[1-9]|1[0-2])"


def find_date_patterns(
    connection: duckdb.DuckDBPyConnection, scan: Scan, column_names: Collection[str]
) -> list[DatePattern]:
    """Return the date patterns of `column_names`, except ISO 8601, which staging parses without a format."""
    query = rf"""
        select
            column_name,
            translate(value, '012345678', '999999999') as mask,
            bool_or(regexp_matches(value, '^{_DAY_OVER_12}[-/.]{_MONTH_NUMBER}[-/.]')),
            bool_or(regexp_matches(value, '^{_MONTH_NUMBER}[-/.]{_DAY_OVER_12}[-/.]')),
            not bool_or(regexp_matches(value, '^\d\d?[-/. ]?[a-z]+[-/. ]?(00|[5-9]\d)(\D|$)'))
        from (
            select column_name, lower(trim(value)) as value
            from column_values
            where value not like '____-__-__' and value not like '____-__-__ __:__:__'
        )
        where length(value) <= 50 and regexp_matches(value, '\d\d')
        group by all
    """
    return [DatePattern(*row) for row in _query_values(connection, scan, column_names, query)]


def find_decimal_comma_columns(
    connection: duckdb.DuckDBPyConnection, scan: Scan, column_names: Collection[str]
) -> set[str]:
    """A column of a semicolon-separated file has decimal commas if any of its numbers has a comma."""
    if not (isinstance(scan.layout, CsvLayout) and scan.layout.header.delimiter == ";"):
        return set()
    query = r"""
        select distinct column_name from column_values
        where regexp_full_match(value, '[-−+<>=≤≥\pZ\d.]*,\d+([eE][-+]?\d+)?\pZ*')
    """
    return {name for (name,) in _query_values(connection, scan, column_names, query)}


def _query_values(
    connection: duckdb.DuckDBPyConnection, scan: Scan, column_names: Collection[str], query: str
) -> list[tuple[Any, ...]]:
    """Run `query` on `column_values (column_name, value)`: the text columns in `column_names`, unpivoted."""
    columns = [
        column
        for column in scan.layout.get_columns()
        if column.name in column_names and column.sql_type == "VARCHAR"
    ]
    if not columns:
        return []
    select_list = ", ".join(f'{column.sql_name} as "{index}"' for index, column in enumerate(columns))
    try:
        rows = connection.execute(f"""
            with column_values as (
                unpivot (select {select_list} from {scan.format_sql(store_rejects=False)})
                on columns(*) into name column_name value value
            )
            {query}
        """).fetchall()
    except duckdb.Error as error:
        # DuckDB's message can quote a row.
        raise ValidationError(
            f"{scan.files[0]} cannot be read ({type(error).__name__}). Export it again."
        ) from None
    return [(columns[int(index)].name, *aggregates) for index, *aggregates in rows]
