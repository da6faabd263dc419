from typing import Any

from wardcast.pipelines.settings import validate_settings


def model(dbt: Any, session: Any) -> Any:
    dbt.config(materialized="table")
    return validate_settings(
        session, dbt.ref("wardcast_int_study_settings"), dbt.ref("wardcast_int_file_request")
    )
