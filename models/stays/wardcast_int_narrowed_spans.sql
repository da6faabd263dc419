-- Visit spans with each detail linked to its visit, and each date replaced by a timed record of the same instant.
{% set start = ('spans.started_at', 'spans.start_known_at') %}
{% set end = ('spans.ended_at', 'spans.end_known_at') %}
{% set other_start = ('others.started_at', 'others.start_known_at') %}
{% set other_end = ('others.ended_at', 'others.end_known_at') %}

with recorded as (select * from {{ ref('wardcast_int_visit_spans') }}),

visits as (
    select * from recorded
    where not is_detail and rejection_reason is null
),

unlinked_details as (
    select recorded.*
    from recorded
    left join visits
        on recorded.person_id = visits.person_id and recorded.visit_occurrence_id = visits.visit_occurrence_id
    where recorded.is_detail and recorded.rejection_reason is null and visits.row_id is null
),

-- A detail with no matching visit is linked to the visit in which it starts, or to one that it overlaps and precedes by
-- at most six hours. An admission is preferred, and then the latest visit. A visit with no end is a candidate for 30
-- days.
links as (
    select
        details.person_id,
        details.span_index,
        {{ wardcast.select_last_by('visits.visit_occurrence_id', [
            'visits.has_admission_concept', 'visits.started_at', 'visits.row_id'
        ]) }} as visit_occurrence_id
    from unlinked_details as details
    inner join visits
        on details.person_id = visits.person_id
        and (
            {{ wardcast.get_latest_instant('details.started_at', 'details.start_known_at') }} >= visits.started_at
            or (
                details.started_at >= {{ wardcast.add_hours('visits.started_at', -6) }}
                and coalesce(details.ended_at > visits.start_known_at, true)
            )
        )
        and (
            {{ wardcast.is_by_end_of('visits', 'details.started_at') }}
            or (visits.is_marked_open and visits.ended_at is null)
            or (
                (visits.is_marked_open or visits.ended_at is null)
                and details.started_at <= {{ wardcast.get_open_visit_limit('visits.started_at') }}
            )
        )
    group by all
),

spans as (
    select
        recorded.* {{ wardcast.exclude_columns() }} (visit_occurrence_id),
        coalesce(links.visit_occurrence_id, recorded.visit_occurrence_id) as visit_occurrence_id
    from recorded
    left join links on recorded.person_id = links.person_id and recorded.span_index = links.span_index
),

pairs as (
    select
        spans.person_id,
        spans.span_index,
        case when others.started_at = others.start_known_at then others.started_at end as timed_start_at,
        case when others.ended_at = others.end_known_at then others.ended_at end as timed_end_at,
        spans.is_detail = others.is_detail
        and spans.has_icu_concept = others.has_icu_concept
        and (
            spans.concept_id = others.concept_id or (spans.has_admission_concept and others.has_admission_concept)
        ) as is_same_type,
        {{ wardcast.intervals_overlap(start, other_start) }} as has_same_start,
        coalesce({{ wardcast.intervals_overlap(end, other_end) }}, spans.ended_at is null and others.ended_at is null)
            as has_same_end,
        spans.is_detail and not others.is_detail and spans.visit_occurrence_id = others.visit_occurrence_id
            as is_parent,
        spans.is_detail and others.is_detail and spans.visit_occurrence_id = others.visit_occurrence_id as is_sibling,
        {{ wardcast.intervals_overlap(start, other_end) }} and coalesce(others.ended_at <= spans.ended_at, true)
            as ends_at_start,
        {{ wardcast.intervals_overlap(end, other_start) }} and others.started_at >= spans.start_known_at
            as starts_at_end
    from spans
    inner join spans as others on spans.person_id = others.person_id and spans.span_index != others.span_index
    where spans.rejection_reason is null
        and others.rejection_reason is null
        and (spans.is_detail or spans.has_admission_concept or spans.has_short_stay_concept or spans.has_icu_concept)
        and (spans.started_at < spans.start_known_at or spans.ended_at < spans.end_known_at)
        and (others.started_at = others.start_known_at or others.ended_at = others.end_known_at)
),

-- A span is a duplicate record, such as a claim, when other spans of its type match both its start and its end. A
-- transfer is one instant, recorded as the end of one detail and the start of the next.
matches as (
    select
        person_id,
        span_index,
        bool_or(is_same_type and has_same_start) and bool_or(is_same_type and has_same_end) as is_duplicate_record,
        min(timed_start_at) filter (where is_same_type and has_same_start) as duplicate_start_at,
        max(timed_end_at) filter (where is_same_type and has_same_end) as duplicate_end_at,
        max(timed_end_at) filter (where is_sibling and ends_at_start) as transfer_in_at,
        min(timed_start_at) filter (where is_sibling and starts_at_end) as transfer_out_at,
        min(timed_start_at) filter (where is_parent and has_same_start) as visit_start_at
    from pairs
    group by all
),

timed as (
    select
        spans.*,
        matches.visit_start_at,
        coalesce(case when matches.is_duplicate_record then matches.duplicate_start_at end, matches.transfer_in_at)
            as timed_start_at,
        coalesce(case when matches.is_duplicate_record then matches.duplicate_end_at end, matches.transfer_out_at)
            as timed_end_at
    from spans
    left join matches on spans.person_id = matches.person_id and spans.span_index = matches.span_index
),

narrowed as (
    select
        * {{ wardcast.exclude_columns() }} (
            started_at, start_known_at, ended_at, end_known_at, visit_start_at, timed_start_at, timed_end_at
        ),
        coalesce(timed_start_at, visit_start_at, started_at) as started_at,
        coalesce(timed_start_at, start_known_at) as start_known_at,
        coalesce(timed_end_at, ended_at) as ended_at,
        coalesce(timed_end_at, end_known_at) as end_known_at
    from timed
)

select
    * {{ wardcast.exclude_columns() }} (ended_at),
    case when end_known_at > started_at then greatest(ended_at, started_at) else ended_at end as ended_at
from narrowed
