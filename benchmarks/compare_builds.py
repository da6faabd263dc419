"""Compares every result table of two builds, to show that a change to the code changed no result.

    python benchmarks/compare_builds.py before/wardcast.duckdb after/wardcast.duckdb

Build both on one machine, with the same settings. Only code fingerprints, package versions and the absolute
paths of reports are ignored.
"""

import argparse
import sys
from collections.abc import Iterator

import duckdb

from wardcast.sources.scans import quote_literal

QUERIES = {
    "provenance": "from {} where topic not in ('code', 'package')",
    "reports": "select * replace (parse_filename(path) as path, parse_filename(internal_path) as internal_path) from {}",
}


def find_differences(connection: duckdb.DuckDBPyConnection) -> Iterator[str]:
    """Yield a message for each table that differs between the attached databases `before` and `after`."""
    tables = """select table_name, list(database_name) from duckdb_tables()
        where schema_name = 'main' group by all order by all"""
    for table, databases in connection.sql(tables).fetchall():
        if len(databases) == 1:
            yield f"{table}: only in {databases[0]}"
            continue
        before, after = (
            QUERIES.get(table, "from {}").format(f"{name}.{table}") for name in ("before", "after")
        )
        if len({str(connection.sql(query).description) for query in (before, after)}) > 1:
            yield f"{table}: the columns differ"
            continue
        removed_count, added_count = (
            len(connection.sql(f"({left}) except all ({right})"))
            for left, right in [(before, after), (after, before)]
        )
        if removed_count or added_count:
            yield f"{table}: {removed_count} rows removed, {added_count} rows added"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("before")
    parser.add_argument("after")
    with duckdb.connect() as connection:
        for name, path in vars(parser.parse_args()).items():
            connection.execute(f"attach {quote_literal(path)} as {name} (read_only)")
        differences = list(find_differences(connection))
    print("\n".join(differences) or "Every result table is equal.")
    sys.exit(bool(differences))


if __name__ == "__main__":
    main()
