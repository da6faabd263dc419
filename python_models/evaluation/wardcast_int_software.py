from typing import Any

from wardcast.pipelines import provenance
from wardcast.pipelines.evaluate import collect_study_rows


def model(dbt: Any, session: Any) -> Any:
    dbt.config(materialized="table")
    return collect_study_rows(
        dbt.ref("wardcast_studies"), provenance.COLUMNS, lambda _: provenance.build_rows()
    )
