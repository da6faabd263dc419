-- The rows of `cohort`. An entry lies in [`entered_at`, `entered_by`).
{{ config(materialized='wardcast_view') }}

with entries as (
    select *, 'cohort' as source_table, 0 as concept_id, 0 as type_concept_id
    from {{ wardcast.ref_staging_model('cohort') }}
),

intervals as (
    {{ wardcast.resolve_intervals('entries', ['entered']) }}
)

select cohort_id, person_id, entered_at, entered_by from intervals
