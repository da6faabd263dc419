-- ICU stays: the ICU details of a hospital stay, merged where they are contiguous and clipped to the end of that stay.
with stays as (select * from {{ ref('wardcast_int_stays') }}),

recorded as (
    select
        *,
        min(started_at) over following_spans as next_started_at,
        min(start_known_at) over following_spans as next_known_at
    from {{ ref('wardcast_int_stay_visits') }}
    window following_spans as (
        partition by stay_id, is_detail order by started_at
        range between interval 1 second following and unbounded following
    )
),

-- A detail with no end lasts until the next one begins or, if it is the last, until the stay ends.
spans as (
    select
        recorded.* {{ wardcast.exclude_columns() }} (ended_at, end_known_at, open_until),
        coalesce(
            recorded.ended_at,
            case when recorded.lacks_end and recorded.is_detail then recorded.next_started_at end,
            stays.ended_at
        ) as ended_at,
        coalesce(
            recorded.end_known_at,
            case when recorded.lacks_end and recorded.is_detail then recorded.next_known_at end,
            stays.end_known_at
        ) as end_known_at,
        case when not (recorded.lacks_end and recorded.is_detail) then recorded.open_until end as open_until
    from recorded
    inner join stays on recorded.stay_id = stays.stay_id
),

-- A visit with an ICU concept counts as an ICU span only if it has no ICU details.
icu_spans as (
    select * from spans
    where is_icu
    qualify is_detail or not bool_or(is_detail) over (partition by visit_occurrence_id)
),

chains as (
    {{ wardcast.merge_intervals('icu_spans', 'stay_id') }}
),

merged as (
    select
        stay_id,
        person_id,
        cast(interval_group as integer) as icu_number,
        {{ wardcast.select_first_by('visit_occurrence_id', ['started_at', 'row_id']) }} as visit_occurrence_id,
        min(started_at) as started_at,
        min(start_known_at) as start_known_at,
        case when count(ended_at) = count(*) then max(ended_at) end as ended_at,
        case when count(ended_at) = count(*) then max(end_known_at) end as end_known_at,
        max(present_until) as present_until
    from chains
    group by all
),

-- A detail of zero length is a discharge marker. A date-only detail that starts and ends on one day may be either a
-- marker or a real transfer.
later_units as (
    select
        merged.stay_id,
        merged.icu_number,
        case when bool_or(spans.ended_at is distinct from spans.started_at) then true end as has_later_unit
    from merged
    inner join spans
        on merged.stay_id = spans.stay_id
        and spans.is_detail
        and merged.ended_at <= {{ wardcast.get_latest_instant('spans.started_at', 'spans.start_known_at') }}
        and (not spans.is_icu or merged.end_known_at <= spans.started_at)
        and coalesce(spans.end_known_at > greatest(spans.started_at, merged.ended_at), true)
    group by all
)

select
    merged.stay_id,
    merged.person_id,
    merged.icu_number,
    merged.visit_occurrence_id,
    merged.started_at,
    merged.start_known_at,
    case when merged.ended_at > stays.end_known_at then stays.ended_at else merged.ended_at end as ended_at,
    case when merged.end_known_at > stays.end_known_at then stays.end_known_at else merged.end_known_at end
        as end_known_at,
    case when stays.ended_at is null then merged.present_until end as present_until,
    -- Null when date-only records are ambiguous.
    if(later_units.stay_id is null, false, later_units.has_later_unit) as has_later_unit
from merged
inner join stays on merged.stay_id = stays.stay_id
left join later_units on merged.stay_id = later_units.stay_id and merged.icu_number = later_units.icu_number
