from typing import Any

from wardcast.pipelines.score_log import log_scores


def model(dbt: Any, session: Any) -> Any:
    dbt.config(materialized="table")
    return log_scores(dbt.ref("wardcast_int_scores_to_log"))
