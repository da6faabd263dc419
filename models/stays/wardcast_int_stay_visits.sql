-- The visits and details of each hospital stay, as of `data_ends_at`. Admissions and visits with ICU time are merged
-- into one stay where they are contiguous, as at a transfer.
with source_extract as (select * from {{ ref('wardcast_int_extract') }}),

deaths as (select * from {{ ref('wardcast_int_reconciled_deaths') }}),

spans as (
    select
        visits.* {{ wardcast.exclude_columns() }} (ended_at, end_known_at, open_as_of),
        visits.end_known_at is null or visits.end_known_at > source_extract.last_recorded_at as lacks_end,
        -- A null or placeholder end is not evidence of an open stay.
        case
            when visits.open_as_of is not null or visits.end_known_at <= source_extract.last_recorded_at
                then least(coalesce(visits.open_as_of, visits.ended_at), source_extract.data_ends_at)
        end as present_until,
        -- An open span is merged with the spans that start by `open_until`.
        case
            when visits.end_known_at <= source_extract.data_ends_at then null
            when visits.end_known_at <= source_extract.last_recorded_at then visits.end_known_at
            else greatest(visits.open_as_of, {{ wardcast.get_open_visit_limit('visits.started_at') }})
        end as open_until,
        case when visits.end_known_at <= source_extract.data_ends_at then visits.ended_at end as ended_at,
        case when visits.end_known_at <= source_extract.data_ends_at then visits.end_known_at end as end_known_at
    from {{ ref('wardcast_int_visits') }} as visits
    cross join source_extract
    where visits.rejection_reason is null and visits.started_at <= source_extract.data_ends_at
),

admissions as (
    select
        person_id,
        visit_occurrence_id,
        min(case when is_icu then start_known_at when not is_detail then admission_known_at end) as admission_known_at
    from spans
    group by all
),

hospital_visits as (
    select
        spans.* {{ wardcast.exclude_columns() }} (admission_known_at),
        admissions.admission_known_at,
        -- A visit that opens after the death, as for organ donation, never joins the stay that the death ended.
        coalesce(
            spans.started_at > deaths.died_by
            or (spans.started_at = deaths.died_by and spans.end_known_at is distinct from deaths.died_by), false
        ) as is_after_death
    from spans
    inner join admissions
        on spans.person_id = admissions.person_id and spans.visit_occurrence_id = admissions.visit_occurrence_id
    left join deaths on spans.person_id = deaths.person_id
    where not spans.is_detail and admissions.admission_known_at is not null
),

chains as (
    {{ wardcast.merge_intervals('hospital_visits', 'person_id, is_after_death') }}
),

visit_stays as (
    select
        person_id,
        visit_occurrence_id,
        admission_known_at,
        is_after_death,
        first_value(visit_occurrence_id) over (
            partition by person_id, is_after_death, interval_group order by started_at, row_id
        ) as stay_id
    from chains
)

select
    visit_stays.stay_id,
    visit_stays.admission_known_at,
    visit_stays.is_after_death,
    spans.* {{ wardcast.exclude_columns() }} (admission_known_at)
from spans
inner join visit_stays
    on spans.person_id = visit_stays.person_id and spans.visit_occurrence_id = visit_stays.visit_occurrence_id
