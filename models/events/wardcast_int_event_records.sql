-- Each record of an event in the dictionary, with its stated availability, and whether it is a billing code.
with concepts as (select * from {{ ref('wardcast_int_event_concepts') }}),

variables as (select * from {{ ref('wardcast_variables') }}),

spans as (
    select * from {{ ref('wardcast_int_visits') }}
    where rejection_reason is null
),

-- Visit boundaries, which exports assign as the timestamp of codes that have none.
boundaries as (
    select person_id, is_detail, true as is_start, started_at as boundary_at from spans
    union distinct
    select person_id, is_detail, false as is_start, ended_at as boundary_at from spans
    where not is_detail
),

candidates as (
    select
        concepts.variable,
        variables.turnaround_minutes,
        concepts.value_concept_id is null or records.value_concept_id = concepts.value_concept_id as has_event_result,
        records.* {{ wardcast.exclude_columns() }} (rejection_reason),
        records.resulted_at is not null as has_result_time,
        {{ wardcast.get_event_rejection_reason('records') }} as rejection_reason
    from {{ ref('wardcast_int_clinical_records') }} as records
    inner join concepts on records.concept_id = concepts.concept_id
    inner join variables on concepts.variable = variables.variable
),

records as (
    select *, {{ wardcast.get_available_at() }} as available_at from candidates
    where rejection_reason = 'cancelled' or (rejection_reason is null and has_event_result)
),

cancellations as (
    select
        results.person_id,
        results.concept_id,
        results.row_id,
        results.occurred_at,
        min(later.available_at) as replaced_at
    from records as results
    inner join records as later
        on results.person_id = later.person_id
        and results.concept_id = later.concept_id
        and results.occurred_at = later.occurred_at
        and {{ wardcast.is_cancelled_by('results', 'later') }}
    where later.rejection_reason = 'cancelled' and not results.is_date_only and not later.is_date_only
    group by all
),

boundary_matches as (
    select
        records.person_id,
        records.occurred_at,
        records.occurred_by,
        bool_or(not boundaries.is_detail) as is_at_visit_boundary,
        bool_or(not boundaries.is_detail and boundaries.is_start) as is_at_admission
    from records
    inner join boundaries
        on records.person_id = boundaries.person_id
        and boundaries.boundary_at
        between records.occurred_at and {{ wardcast.get_latest_instant('records.occurred_at', 'records.occurred_by') }}
    where records.source_table in ('condition_occurrence', 'procedure_occurrence', 'observation')
    group by all
)

select
    records.source_table,
    records.person_id,
    records.visit_occurrence_id,
    if(
        records.variable = 'ventilation' and records.value_status = 'noninvasive_mode',
        'noninvasive_ventilation',
        records.variable
    ) as variable,
    records.occurred_at,
    records.occurred_by,
    records.available_at,
    cancellations.replaced_at,
    {{ wardcast.has_role('records.type_concept_id', 'billing') }}
    or {{ wardcast.has_role('records.status_concept_id', 'billing') }}
    or {{ wardcast.has_role('records.concept_id', 'billing') }}
    -- Many exports give a billing code a bedside type, and the time of an admission, a transfer or a discharge.
    or case
        when records.source_table = 'condition_occurrence'
            then
                not {{ wardcast.has_role('records.type_concept_id', 'bedside_diagnosis') }}
                or (not records.has_result_time and boundary_matches.person_id is not null)
        when records.source_table in ('procedure_occurrence', 'observation')
            then
                not records.has_result_time and not records.is_date_only
                and boundary_matches.is_at_visit_boundary is true
        else false
    end as is_billing,
    records.source_table = 'procedure_occurrence' and records.is_date_only and not records.has_result_time
        as is_dated_procedure,
    boundary_matches.is_at_admission is true as is_at_admission
from records
left join cancellations
    on records.person_id = cancellations.person_id
    and records.concept_id = cancellations.concept_id
    and records.row_id = cancellations.row_id
    and records.occurred_at = cancellations.occurred_at
left join boundary_matches
    on records.person_id = boundary_matches.person_id
    and records.occurred_at = boundary_matches.occurred_at
    and records.occurred_by = boundary_matches.occurred_by
where records.rejection_reason is null
