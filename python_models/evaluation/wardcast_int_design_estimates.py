from typing import Any

from wardcast.pipelines.experiments import DesignRelations, run_designs


def model(dbt: Any, session: Any) -> Any:
    dbt.config(materialized="table")
    relations = DesignRelations(
        session,
        studies=dbt.ref("wardcast_studies"),
        windows=dbt.ref("wardcast_int_design_windows"),
        episodes=dbt.ref("wardcast_int_design_episodes"),
        variables=dbt.ref("wardcast_variables"),
        aggregates=dbt.ref("wardcast_seed_aggregates"),
        features=dbt.ref("wardcast_int_episode_aggregates").filter("not is_untimed"),
    )
    return run_designs(relations)
