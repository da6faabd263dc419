from typing import Any

from wardcast.sources.manifest import build_manifest


def model(dbt: Any, session: Any) -> Any:
    dbt.config(materialized="table")
    # No file is opened until the settings are valid.
    dbt.ref("wardcast_int_validated_settings")
    [(request,)] = dbt.ref("wardcast_int_file_request").select("request").fetchall()
    return build_manifest(session, request)
