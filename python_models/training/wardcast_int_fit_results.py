from typing import Any

from wardcast.pipelines.loading import TrainingRelations
from wardcast.pipelines.train import train_studies


def model(dbt: Any, session: Any) -> Any:
    dbt.config(materialized="table")
    relations = TrainingRelations(
        session,
        studies=dbt.ref("wardcast_int_fit_studies"),
        episodes=dbt.ref("wardcast_int_fit_episodes"),
        variables=dbt.ref("wardcast_variables"),
        aggregates=dbt.ref("wardcast_seed_aggregates"),
        features=dbt.ref("wardcast_int_study_aggregates"),
        untimed_features=dbt.ref("wardcast_int_episode_aggregates").filter("is_untimed"),
        supplied_scores=dbt.ref("wardcast_int_supplied_scores"),
        sites=dbt.ref("wardcast_int_store_studies"),
        candidates=dbt.ref("wardcast_episodes"),
    )
    return train_studies(relations, dbt.this.database, dbt.this.schema)
