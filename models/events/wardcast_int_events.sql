-- Every distinct event in the dictionary, with its availability time and any cancellation time.
with visits as (
    select * from {{ ref('wardcast_int_visits') }}
    where rejection_reason is null and not is_detail
),

stay_visits as (
    select * from {{ ref('wardcast_int_stay_visits') }}
    where not is_detail
),

stays as (select * from {{ ref('wardcast_int_stays') }}),

classified as (
    select
        records.* {{ wardcast.exclude_columns() }} (is_billing),
        records.is_billing
        or (records.is_dated_procedure and records.is_at_admission and date_inference.procedure_dates = 'admission')
            as is_billing
    from {{ ref('wardcast_int_event_records') }} as records
    cross join {{ ref('wardcast_int_procedure_dates') }} as date_inference
),

-- A billing code belongs to the stay of its visit or, if it has none, to the stay that contains its timestamp. This
-- includes the 24 hours before the stay, because the preceding emergency visit is coded with it.
stays_by_time as (
    select
        classified.person_id,
        classified.occurred_at,
        classified.occurred_by,
        coalesce(
            {{ wardcast.select_last_by('stays.stay_id', ['stays.started_at', 'stays.stay_id']) }}
            filter (where classified.occurred_by >= stays.started_at),
            {{ wardcast.select_first_by('stays.stay_id', ['stays.started_at', 'stays.stay_id']) }}
        ) as stay_id
    from classified
    inner join stays
        on classified.person_id = stays.person_id
        and classified.occurred_by >= {{ wardcast.add_hours('stays.started_at', -24) }}
        and {{ wardcast.is_by_close_of('stays', 'classified.occurred_at') }}
    where classified.is_billing
    group by all
),

billed as (
    select
        classified.* {{ wardcast.exclude_columns() }} (available_at),
        classified.available_at as stated_available_at,
        coalesce(stay_visits.stay_id, stays_by_time.stay_id) as stay_id,
        visits.end_known_at as visit_end_known_at,
        visits.row_id is not null and visits.end_known_at is null as is_visit_open
    from classified
    left join visits on classified.visit_occurrence_id = visits.visit_occurrence_id
    left join stays_by_time
        on classified.person_id = stays_by_time.person_id
        and classified.occurred_at = stays_by_time.occurred_at
        and classified.occurred_by = stays_by_time.occurred_by
    left join stay_visits on classified.visit_occurrence_id = stay_visits.visit_occurrence_id
    where classified.is_billing
),

events as (
    select person_id, variable, occurred_at, occurred_by, available_at, replaced_at, is_billing, null as billed_stay_id
    from classified
    where not is_billing
    union all
    select
        billed.person_id,
        billed.variable,
        billed.occurred_at,
        billed.occurred_by,
        case when not billed.is_visit_open and (billed.stay_id is null or stays.ended_at is not null) then greatest(
            billed.stated_available_at,
            {{ wardcast.add_hours(
                'greatest(billed.occurred_by, billed.visit_end_known_at, stays.end_known_at)',
                24 * wardcast.get_site_setting('coding_delay_days')
            ) }}
        ) end as available_at,
        billed.replaced_at,
        billed.is_billing,
        billed.stay_id as billed_stay_id
    from billed
    left join stays on billed.stay_id = stays.stay_id
)

select
    person_id,
    variable,
    occurred_at,
    is_billing,
    billed_stay_id,
    min(occurred_by) as occurred_by,
    min(available_at) as available_at,
    case when count(replaced_at) = count(*) then max(replaced_at) end as replaced_at
from events
group by all
