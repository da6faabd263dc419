-- Every record of a death: a row of `death`, `person.death_datetime`, or the discharge code of any visit.
with recorded as (
    {% for table in ['death', 'person'] %}
    select
        '{{ table }}' as source_table,
        person_id,
        0 as concept_id,
        0 as type_concept_id,
        {{ wardcast.list_timestamp_columns('died') }}
    from {{ wardcast.ref_staging_model(table) }}
    -- For a living person, `person.death_datetime` may hold a placeholder.
    {{ 'where died_at is not null' if table == 'person' }}
    {{ 'union all' if not loop.last }}
    {% endfor %}
),

intervals as (
    {{ wardcast.resolve_intervals('recorded', ['died']) }}
)

select source_table, person_id, died_at, died_by from intervals
union all
select
    'visit_occurrence' as source_table,
    person_id,
    case when not is_marked_open then ended_at end as died_at,
    case when not is_marked_open then end_known_at end as died_by
from {{ ref('wardcast_int_visit_spans') }}
where ends_in_death
