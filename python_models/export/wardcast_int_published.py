from typing import Any

from wardcast.pipelines.publish import publish_results


def model(dbt: Any, session: Any) -> Any:
    dbt.config(materialized="table")
    return publish_results(session, dbt.ref("wardcast_int_result_tables"))
