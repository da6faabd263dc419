from typing import Any

from wardcast.pipelines.evidence import EvidenceRelations, update_evidence


def model(dbt: Any, session: Any) -> Any:
    dbt.config(materialized="table")
    relations = EvidenceRelations(
        session,
        studies=dbt.ref("wardcast_studies"),
        held_out=dbt.ref("wardcast_int_held_out_predictions"),
        episodes=dbt.ref("wardcast_episodes"),
    )
    is_full_refresh = bool(dbt.ref("wardcast_int_store_studies").filter("is_full_refresh").fetchall())
    return update_evidence(relations, dbt.this.database, dbt.this.schema, is_full_refresh)
