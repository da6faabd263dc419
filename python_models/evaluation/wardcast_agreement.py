from typing import Any

from wardcast.metrics import agreement
from wardcast.pipelines.evaluate import collect_study_rows


def model(dbt: Any, session: Any) -> Any:
    dbt.config(materialized="table")
    ratings = dbt.ref("wardcast_int_ratings")
    return collect_study_rows(
        dbt.ref("wardcast_studies"), agreement.COLUMNS, lambda study: agreement.build_rows(study, ratings)
    )
