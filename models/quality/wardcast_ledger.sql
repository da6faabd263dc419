-- The disposition of every source row. Each count comes from the model that accepted or rejected the row.
{{ config(alias='ledger', schema=none, docs={'show': true}) }}

with reasons as (
    select * from {{ ref('wardcast_seed_reasons') }}
    where kind = 'row'
),

source_extract as (select * from {{ ref('wardcast_int_extract') }}),

stay_visits as (select distinct person_id, visit_occurrence_id from {{ ref('wardcast_int_stay_visits') }}),

other_rows as (
    select
        source_table,
        coalesce(rejection_reason, case when not is_event then 'not_in_dictionary' end) as rejection_reason,
        count(*) as row_count,
        count(distinct (person_id, concept_id, occurred_at)) -- noqa: ST08,LT01,LT06
        filter (where is_event) as event_count
    from {{ ref('wardcast_int_other_rows') }}
    group by all
),

visits as (
    select
        case when visits.is_detail then 'visit_detail' else 'visit_occurrence' end as source_table,
        case
            when visits.rejection_reason is not null then visits.rejection_reason
            when visits.started_at > source_extract.data_ends_at then 'after_data_ends'
            when stay_visits.person_id is null then 'not_in_a_hospital_stay'
            else 'used'
        end as disposition
    from {{ ref('wardcast_int_visits') }} as visits
    cross join source_extract
    left join stay_visits
        on visits.person_id = stay_visits.person_id and visits.visit_occurrence_id = stay_visits.visit_occurrence_id
),

death_rows as (
    select
        records.*,
        deaths.person_id is not null as is_known,
        {{ wardcast.intervals_overlap(
            (wardcast.add_hours('records.died_at', -24), wardcast.add_hours('records.died_by', 24)),
            ('deaths.died_at', 'deaths.died_by')
        ) }} and deaths.died_at is not null as is_consistent
    from {{ ref('wardcast_int_death_records') }} as records
    left join {{ ref('wardcast_int_deaths') }} as deaths on records.person_id = deaths.person_id
    where records.source_table = 'death'
),

deaths as (
    select
        case
            when person_id is null then 'no_id'
            when died_at is null then 'no_time'
            when not is_known then 'after_data_ends'
            when not is_consistent then 'conflicting_death'
            when row_number() over (partition by person_id, is_consistent order by died_at nulls last) > 1 then 'copy'
            else 'used'
        end as disposition
    from death_rows
),

person_counts as (
    select count(*) - count(person_id) as no_id, count(person_id) - count(distinct person_id) as copies
    from {{ ref('wardcast_stg_omop__person') }}
),

cohort as (
    select
        case
            when person_id is null or cohort_id is null then 'no_id'
            when entered_at is null then 'no_time'
            when row_number() over (partition by cohort_id, person_id, entered_at order by entered_at) > 1 then 'copy'
            when entered_at > (select source_extract.data_ends_at from source_extract) then 'after_data_ends'
            else 'used'
        end as disposition
    from {{ ref('wardcast_int_cohort_entries') }}
),

entries as (
    select 'cohort' as source_table, disposition, 1 as row_count from cohort
    union all
    select source_table, disposition, row_count from {{ ref('wardcast_int_measurement_counts') }}
    union all
    select source_table, rejection_reason as disposition, row_count from other_rows
    where rejection_reason is not null
    union all
    select source_table, 'used' as disposition, event_count as row_count from other_rows
    where rejection_reason is null
    union all
    select source_table, 'copy' as disposition, row_count - event_count as row_count from other_rows
    where rejection_reason is null
    union all
    select source_table, disposition, 1 as row_count from visits
    union all
    select 'death' as source_table, disposition, 1 as row_count from deaths
    union all
    select 'person' as source_table, 'used' as disposition, count(*) as row_count from {{ ref('wardcast_int_persons') }}
    union all
    select 'person' as source_table, 'copy' as disposition, copies as row_count from person_counts
    union all
    select 'person' as source_table, 'no_id' as disposition, no_id as row_count from person_counts
)

select
    entries.source_table,
    entries.disposition,
    reasons.meaning,
    cast(sum(entries.row_count) as bigint) as row_count,
    {{ wardcast.select_is_synthetic() }}
from entries
inner join reasons on entries.disposition = reasons.reason
where entries.row_count > 0
group by entries.source_table, entries.disposition, reasons.meaning, reasons.position
order by entries.source_table, reasons.position
