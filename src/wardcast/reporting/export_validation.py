"""Rejects an export that mixes builds, or in which the difference of two studies is a small count."""

from pathlib import Path

import duckdb

from wardcast.disclosure import SHAREABLE
from wardcast.exceptions import ValidationError
from wardcast.sources.scans import quote_identifier

# For each pair of overlapping studies with the same outcome, counts by label the people with an episode that
# is only in the first study.
COHORT_DIFFERENCES_SQL = """
    with labelled as (
        select study, outcome_in_words, episode_id, person_id, label
        from main.episodes inner join main.studies using (study)
        where label is not null and study in $names
    ),

    pairs as (
        select distinct base.study, other.study as other_study
        from labelled as base inner join labelled as other using (outcome_in_words, episode_id)
        where base.study != other.study
    )

    select base.study, pairs.other_study, count(distinct base.person_id)
    from labelled as base
    inner join pairs using (study)
    anti join labelled as other on pairs.other_study = other.study and base.episode_id = other.episode_id
    group by base.study, pairs.other_study, base.label
    order by all
"""


def validate_lineage(session: duckdb.DuckDBPyConnection, database_path: Path) -> None:
    """Raise if a partial build left results of different builds. The published copy has no lineage view."""
    query = "select schema_name from duckdb_views() where view_name = 'wardcast_int_lineage'"
    for (schema,) in session.sql(query).fetchall():
        [(is_mixed,)] = session.sql(
            f"""select bool_or(is_stale) or count(distinct settings_fingerprint) > 1
            from {quote_identifier(schema)}.wardcast_int_lineage where starts_with(relation_name, 'main.')"""
        ).fetchall()
        if is_mixed:
            raise ValidationError(
                f"{database_path} mixes the results of different builds. Run dbt build with no --select."
            )


def validate_cohort_differences(session: duckdb.DuckDBPyConnection, study_names: list[str]) -> None:
    for study, other_study, person_count in session.execute(
        COHORT_DIFFERENCES_SQL, {"names": study_names}
    ).fetchall():
        if SHAREABLE.is_small(person_count):
            raise ValidationError(
                f"subtracting the counts of study {other_study} from those of {study} would disclose"
                f" the outcomes of fewer than {SHAREABLE.min_people} people."
                " Share only one of them: choose the studies with --study."
            )
