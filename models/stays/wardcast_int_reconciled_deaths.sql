-- One death per person, from the record that the person's visits and other death records support best.
-- The death lies in [`died_at`, `died_by`). Both are null when no record has a usable date.
with source_extract as (select * from {{ ref('wardcast_int_extract') }}),

-- A replay with an earlier `data_ends_at` uses only what had occurred by that time.
visits as (
    select
        visits.person_id,
        visits.started_at,
        visits.admission_known_at is not null or visits.is_icu as is_admission,
        {% for column in ['ended_at', 'end_known_at', 'is_discharged_alive'] %}
        case when visits.end_known_at <= source_extract.data_ends_at then visits.{{ column }} end
            as {{ column }}{{ ',' if not loop.last }}
        {% endfor %}
    from {{ ref('wardcast_int_visits') }} as visits
    inner join source_extract on visits.started_at <= source_extract.data_ends_at
    where visits.rejection_reason is null and not visits.is_detail
),

-- A date after `last_recorded_at` is a placeholder.
records as (
    select records.*, coalesce(records.died_by <= source_extract.last_recorded_at, false) as is_dated
    from {{ ref('wardcast_int_death_records') }} as records
    cross join source_extract
    where records.person_id is not null
        and coalesce(
            records.died_at <= source_extract.data_ends_at or records.died_by > source_extract.last_recorded_at, true
        )
),

dated_records as (
    select distinct source_table, person_id, died_at, died_by from records
    where is_dated
),

-- An administrative record, or an admission for organ donation, can follow a death by up to a day.
candidates as (
    select
        *,
        {{ wardcast.add_hours('died_at', -24) }} as day_before_at,
        {{ wardcast.add_hours('died_by', 24) }} as day_after_at,
        {{ wardcast.add_hours('died_by', 7 * 24) }} as week_after_at
    from dated_records
),

visit_evidence as (
    select
        candidates.person_id,
        candidates.source_table,
        candidates.died_at,
        candidates.died_by,
        bool_or(visits.is_admission and (
            visits.started_at >= candidates.day_after_at
            or (visits.started_at < candidates.died_at and visits.ended_at >= candidates.day_after_at)
        )) as is_contradicted,
        bool_or(
            visits.is_admission
            and visits.end_known_at > candidates.day_before_at and visits.ended_at < candidates.day_after_at
        ) as is_near_discharge,
        bool_or(visits.started_at >= candidates.day_after_at) as has_later_visit,
        bool_or(
            visits.is_admission
            and visits.started_at not between candidates.died_at and candidates.day_after_at
            and greatest(visits.started_at, visits.ended_at)
            >= if(visits.is_discharged_alive, candidates.day_after_at, candidates.week_after_at)
        ) as is_disputed
    from candidates
    inner join visits on candidates.person_id = visits.person_id
    group by all
),

agreements as (
    select
        candidates.*,
        count(distinct others.source_table) as source_count,
        bool_or(others.source_table != 'visit_occurrence') as is_in_death_table,
        bool_or(others.source_table != 'visit_occurrence' and others.died_at = others.died_by) as has_recorded_time,
        bool_or(others.source_table = 'visit_occurrence') as has_discharge_code
    from candidates
    inner join dated_records as others
        on candidates.person_id = others.person_id
        and candidates.day_after_at > others.died_at
        and candidates.day_before_at < others.died_by
    group by all
),

scored as (
    select
        agreements.*,
        coalesce(evidence.is_contradicted, false) as is_contradicted,
        agreements.has_discharge_code or coalesce(evidence.is_near_discharge, false) as ends_a_visit,
        coalesce(evidence.has_later_visit, false) as has_later_visit,
        coalesce(evidence.is_disputed, false) as is_disputed
    from agreements
    left join visit_evidence as evidence
        on agreements.person_id = evidence.person_id
        and agreements.source_table = evidence.source_table
        and agreements.died_at = evidence.died_at
        and agreements.died_by = evidence.died_by
),

best_supported as (
    select * from scored
    qualify rank() over (
        partition by person_id
        order by is_contradicted asc, ends_a_visit desc, has_later_visit and not ends_a_visit asc, source_count desc
    ) = 1
),

-- Among equally supported records, the earliest `died_by` is selected, so a timestamp takes precedence over its date.
-- If the records are days apart and none coincides with a visit end, the interval covers them all.
ranked as (
    select
        *,
        max(died_at) over same_person as last_died_at,
        max(died_by) over same_person as last_died_by,
        row_number() over (partition by person_id order by died_by asc, died_at desc, source_table asc) as record_rank
    from best_supported
    window same_person as (partition by person_id)
),

deaths as (
    select
        person_id,
        died_at,
        if(not ends_a_visit and last_died_at >= day_after_at, last_died_by, died_by) as died_by,
        is_in_death_table,
        has_recorded_time,
        has_discharge_code,
        is_disputed
    from ranked
    where record_rank = 1
),

persons as (select distinct person_id from records),

-- A death discharge code that other records contradict is not evidence of survival either.
rejected_codes as (
    select candidates.person_id, min(candidates.died_at) as died_at
    from candidates
    inner join deaths on candidates.person_id = deaths.person_id and candidates.day_after_at <= deaths.died_at
    where candidates.source_table = 'visit_occurrence'
    group by all
)

select
    persons.person_id,
    deaths.* {{ wardcast.exclude_columns() }} (person_id),
    rejected_codes.died_at as rejected_code_at
from persons
left join deaths on persons.person_id = deaths.person_id
left join rejected_codes on persons.person_id = rejected_codes.person_id
