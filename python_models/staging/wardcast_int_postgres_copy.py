import json
from typing import Any

from wardcast.sources.postgres import RequestedTable, copy_tables


def model(dbt: Any, session: Any) -> Any:
    dbt.config(materialized="table")
    [(schema, tables_json)] = dbt.ref("wardcast_int_postgres_request").fetchall()
    return copy_tables(session, schema, [RequestedTable(**table) for table in json.loads(tables_json)])
