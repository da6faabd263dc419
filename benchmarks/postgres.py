"""Times the copy of a measurement table from a temporary PostgreSQL server."""

import argparse
import os
import resource
import sys
import tempfile
import time
from pathlib import Path

import duckdb
from measurements import Table, add_record_option, report_table
from projects import ROOT

from wardcast.sources.postgres import RequestedTable, copy_tables

sys.path.append(str(ROOT / "tests/python"))
from postgres_server import start_server

MEMORY_LIMIT = "256MB"
COLUMN_QUERY = (
    "select attname::text from pg_attribute where attrelid = 'cdm.measurement'::regclass and attnum > 0"
)
CREATE_MEASUREMENT = """
    create table cdm.measurement as select
        n::int8 as measurement_id, n / 500 as person_id, n / 400 as visit_occurrence_id,
        3000000 + n % 70 as measurement_concept_id, 32817 as measurement_type_concept_id,
        measured_at as measurement_datetime, measured_at::date as measurement_date, measured_at + '1 hour' as available_datetime,
        value as value_as_number, value::varchar as value_source_value, null::int as operator_concept_id,
        null::int as value_as_concept_id, 8840 as unit_concept_id, 'mg/dL' as unit_source_value,
        'item ' || n % 70 as measurement_source_value
    from generate_series(1, {row_count}) as n,
        lateral (select timestamp '2020-01-01' + n * interval '7 seconds' as measured_at, round((n::int8 * 7919 % 20000) / 100.0, 2) as value) as generated_values"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="?", type=int, default=5_000_000, help="rows of measurement")
    add_record_option(parser, "postgres")
    options = parser.parse_args()

    with start_server() as server, tempfile.TemporaryDirectory() as directory:
        statements = ["create schema cdm", CREATE_MEASUREMENT.format(row_count=options.rows), COLUMN_QUERY]
        columns = [name for (name,) in server.execute_statements(*statements)]
        [(server_version,)] = server.execute_statements(
            "select current_setting('server_version_num')::int / 10000"
        )
        for name in [name for name in os.environ if name.startswith("PG")]:
            del os.environ[name]
        os.environ.update(server.get_environment())
        requested_table = RequestedTable("measurement", columns, ["value_as_number"], True, "measurement")
        with duckdb.connect(Path(directory, "copy.duckdb"), config={"memory_limit": MEMORY_LIMIT}) as target:
            started_at = time.perf_counter()
            [row_count] = copy_tables(target, "cdm", [requested_table])["row_count"].to_pylist()
            seconds = time.perf_counter() - started_at
    peak_megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    table = Table(
        ["Rows", "Rows per second", "Peak memory"],
        [[f"{row_count:,}", f"{row_count / seconds:,.0f}", f"{peak_megabytes:.0f} MB"]],
        [f"The server was PostgreSQL {server_version}."],
    )
    report_table(table, options.record)


if __name__ == "__main__":
    main()
