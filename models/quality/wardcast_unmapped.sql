-- The most frequent concepts, units and visit types that wardcast does not recognise, in order of mapping priority.
{{ config(alias='unmapped', schema=none, docs={'show': true}) }}

with concept_names as (
    select concept_id, min(name) as name from {{ ref('wardcast_stg_omop__concept') }}
    group by all
),

concepts as (
    select
        'concept' as kind,
        source_table,
        coalesce(concept_id, 0) as concept_id,
        min(source_name) as source_name,
        count(*) as row_count
    from {{ ref('wardcast_int_other_rows') }}
    where not is_event_concept
    -- Concept 0 covers every row that the site's ETL left unmapped, so it is split by `source_name`.
    group by source_table, coalesce(concept_id, 0), case when coalesce(concept_id, 0) = 0 then source_name end
),

overnight_visits as (
    select
        'visit' as kind,
        case when is_detail then 'visit_detail' else 'visit_occurrence' end as source_table,
        concept_id,
        count(*) as row_count
    from {{ ref('wardcast_int_visits') }}
    where admission_known_at is null and not is_icu and {{ wardcast.diff_hours('started_at', 'ended_at') }} >= 24
    group by all
),

unmapped as (
    select kind, source_table, null as variable, concept_id, source_name, row_count from concepts
    union all
    select kind, source_table, null as variable, concept_id, null as source_name, row_count from overnight_visits
    union all
    select
        'unit' as kind,
        null as source_table,
        variable,
        unit_concept_id as concept_id,
        unit_text as source_name,
        unknown_unit as row_count
    from {{ ref('wardcast_variable_units') }}
    where unknown_unit > 0
)

select
    unmapped.kind,
    row_number() over (
        partition by unmapped.kind
        order by
            unmapped.row_count desc,
            {{ wardcast.order_nulls_last('unmapped.source_table, unmapped.variable, unmapped.concept_id') }},
            {{ wardcast.order_nulls_last('unmapped.source_name') }}
    ) as rank,
    unmapped.source_table,
    unmapped.variable,
    unmapped.concept_id,
    coalesce(case when unmapped.concept_id != 0 then concept_names.name end, unmapped.source_name) as name,
    unmapped.row_count,
    {{ wardcast.select_is_synthetic() }}
from unmapped
left join concept_names on unmapped.concept_id = concept_names.concept_id
qualify rank <= 500
order by unmapped.kind, rank
