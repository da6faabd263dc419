from typing import Any

from wardcast.pipelines.report import write_reports
from wardcast.pipelines.settings import parse_output_settings


def model(dbt: Any, session: Any) -> Any:
    dbt.config(materialized="table")
    settings = parse_output_settings(dbt.config.meta_get("output_settings"))
    return write_reports(session, dbt.ref("wardcast_int_report_tables"), settings)
