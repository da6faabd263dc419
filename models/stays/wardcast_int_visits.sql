-- Visits and their details, with whether each is open, whether it is in an ICU, and when it became known as an
-- admission.
{% set icu_care_sites = wardcast.get_site_setting('icu_care_sites') %}
{% set day_after_start = wardcast.add_hours('spans.start_known_at', 24) %}
{% set has_same_end = wardcast.intervals_overlap(
    ('spans.ended_at', 'spans.end_known_at'), ('others.ended_at', 'others.end_known_at')
) %}

with recorded as (select * from {{ ref('wardcast_int_narrowed_spans') }}),

-- An end is ignored if it may be the extraction time, or if a detail shares it with its open parent visit.
open_spans as (
    select spans.person_id, spans.span_index
    from recorded as spans
    inner join {{ ref('wardcast_int_open_stay_ends') }} as others on {{ has_same_end }}
    union distinct
    select spans.person_id, spans.span_index
    from recorded as spans
    inner join recorded as others on spans.visit_occurrence_id = others.visit_occurrence_id and {{ has_same_end }}
    where spans.is_detail and not others.is_detail and others.is_marked_open
),

spans as (
    select
        recorded.*,
        recorded.is_marked_open or open_spans.span_index is not null as is_open,
        bool_or(recorded.is_detail) over (partition by recorded.visit_occurrence_id) as has_details
    from recorded
    left join open_spans on recorded.person_id = open_spans.person_id and recorded.span_index = open_spans.span_index
),

-- A short-stay visit with no end has lasted a day if it has a clinical record after that day: either linked to it, or
-- unlinked and on its second day. If an admission began before the record, the record belongs to the admission.
visits_with_later_records as (
    select distinct spans.person_id, spans.span_index
    from spans
    inner join {{ ref('wardcast_stg_clinical_rows') }} as records
        on spans.person_id = records.person_id
        and records.occurred_at >= {{ day_after_start }}
        and coalesce(
            spans.visit_occurrence_id = records.visit_occurrence_id,
            records.occurred_at < {{ wardcast.add_hours('spans.start_known_at', 48) }}
        )
    left join spans as admissions
        on spans.person_id = admissions.person_id
        and admissions.has_admission_concept
        and not admissions.is_detail
        and spans.started_at <= admissions.start_known_at
        and records.occurred_at >= admissions.started_at
    where spans.has_short_stay_concept and not spans.is_detail and spans.ended_at is null
        and admissions.person_id is null
)

select
    spans.is_detail,
    spans.row_id,
    spans.visit_occurrence_id,
    spans.person_id,
    spans.concept_id,
    spans.care_site_id,
    spans.started_at,
    spans.start_known_at,
    case when not spans.is_open then spans.ended_at end as ended_at,
    case when not spans.is_open then spans.end_known_at end as end_known_at,
    case when spans.is_open then coalesce(spans.ended_at, timestamp '9999-01-01') end as open_as_of,
    spans.ends_at_midnight,
    -- Some sites code a whole admission by its route of entry. Such a visit is an admission once it has lasted a day.
    case
        when spans.has_admission_concept then spans.start_known_at
        when
            spans.has_short_stay_concept
            and (spans.is_marked_open or spans.ended_at >= {{ day_after_start }} or later_records.person_id is not null)
            then {{ day_after_start }}
    end as admission_known_at,
    -- True also if the start is unknown, or if date-only records allow a duration of a day.
    spans.has_admission_concept or coalesce(
        spans.has_short_stay_concept and {{ wardcast.get_latest_instant('spans.ended_at', 'spans.end_known_at') }}
        >= {{ wardcast.add_hours('spans.started_at', 24) }}, false
    ) as may_be_admission,
    -- A visit's `care_site_id` is often its last unit, so the care sites of its details take precedence.
    spans.has_icu_concept or coalesce(
        spans.care_site_id in ({{ icu_care_sites | join(', ') or 'null' }})
        and (spans.is_detail or not spans.has_details), false
    ) as is_icu,
    spans.is_emergency,
    spans.has_discharge_code and not spans.ends_in_death and not spans.is_open as is_discharged_alive,
    spans.is_before_birth,
    coalesce(spans.rejection_reason, case when spans.visit_occurrence_id is null then 'no_id' end) as rejection_reason
from spans
left join visits_with_later_records as later_records
    on spans.person_id = later_records.person_id and spans.span_index = later_records.span_index
