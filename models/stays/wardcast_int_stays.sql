-- Hospital stays. `ended_at` is null if any visit of the stay is open.
with visits as (
    select * from {{ ref('wardcast_int_stay_visits') }}
    where not is_detail
)

select
    stay_id,
    person_id,
    min(started_at) as started_at,
    -- The admission is the visit with the earliest `admission_known_at`.
    {{ wardcast.select_first_by('started_at', ['admission_known_at', 'row_id']) }} as admitted_at,
    {{ wardcast.select_first_by('start_known_at', ['admission_known_at', 'row_id']) }} as admitted_by,
    {{ wardcast.select_first_by('visit_occurrence_id', ['admission_known_at', 'row_id']) }} as admission_visit_id,
    min(admission_known_at) as admission_known_at,
    case when count(ended_at) = count(*) then max(ended_at) end as ended_at,
    case when count(ended_at) = count(*) then max(end_known_at) end as end_known_at,
    max(present_until) as present_until,
    bool_or(is_after_death) as is_after_death,
    coalesce(max(ended_at) filter (where ends_at_midnight) = max(ended_at), false) as ends_at_midnight,
    lead(min(started_at)) over (partition by person_id order by min(started_at)) as next_started_at
from visits
group by stay_id, person_id
