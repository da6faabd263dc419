-- The results of the concepts that define each study's outcome, whether positive or negative. `available_at` is null
-- for a pending result.
{{ config(materialized='wardcast_view') }}

with concepts as (
    select variable, concept_id from {{ ref('wardcast_int_variable_concepts') }}
    union distinct
    select variable, concept_id from {{ ref('wardcast_int_event_concepts') }}
),

outcome_concepts as (
    select distinct study_refs.study, concepts.concept_id, variables.turnaround_minutes
    from {{ ref('wardcast_int_study_references') }} as study_refs
    inner join {{ ref('wardcast_int_variable_sources') }} as sources on study_refs.name = sources.variable
    inner join concepts on sources.source = concepts.variable
    inner join {{ ref('wardcast_variables') }} as variables on concepts.variable = variables.variable
    where study_refs.setting = 'outcome'
),

results as (
    select
        outcome_concepts.study,
        records.person_id,
        records.concept_id,
        records.occurred_at,
        records.occurred_by,
        records.is_date_only,
        case when records.rejection_reason is null then {{ wardcast.get_available_at() }} end as available_at
    from {{ ref('wardcast_int_clinical_records') }} as records
    inner join outcome_concepts on records.concept_id = outcome_concepts.concept_id
    where coalesce(records.rejection_reason = 'pending', true)
)

-- A final result supersedes a pending one with the same concept and timestamp. Date-only rows are all retained, because
-- two rows of one date may be two samples.
select study, person_id, occurred_at, occurred_by, available_at
from results
qualify
    available_at is not null
    or is_date_only
    or count(available_at) over (partition by study, person_id, concept_id, occurred_at) = 0
