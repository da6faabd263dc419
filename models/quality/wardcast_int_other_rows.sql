-- Clinical rows that belong to no measured variable, and whether each is an event.
{{ config(materialized='wardcast_view') }}

with measured_concepts as (
    select * from {{ ref('wardcast_int_variable_concepts') }}
    where not is_event
),

events as (
    select concept_id, bool_or(value_concept_id is null) as accepts_any_result, array_agg(value_concept_id) as results
    from {{ ref('wardcast_int_event_concepts') }}
    group by all
)

select
    source_rows.* {{ wardcast.exclude_columns() }} (rejection_reason),
    case
        when events.concept_id is null then source_rows.rejection_reason
        else {{ wardcast.get_event_rejection_reason('source_rows') }}
    end as rejection_reason,
    events.concept_id is not null as is_event_concept,
    coalesce(events.accepts_any_result or array_contains(events.results, source_rows.value_concept_id), false)
        as is_event
from {{ ref('wardcast_int_clinical_records') }} as source_rows
left join measured_concepts
    on source_rows.concept_id = measured_concepts.concept_id
left join events on source_rows.concept_id = events.concept_id
where measured_concepts.concept_id is null or source_rows.source_table not in ('measurement', 'observation')
