from typing import Any

from wardcast.pipelines.experiments import summarize_designs


def model(dbt: Any, session: Any) -> Any:
    dbt.config(materialized="table")
    return summarize_designs(
        dbt.ref("wardcast_studies"),
        dbt.ref("wardcast_int_design_windows"),
        dbt.ref("wardcast_design_metrics"),
    )
