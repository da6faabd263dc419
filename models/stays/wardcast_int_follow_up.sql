-- One row: the end of follow-up for each type of outcome, and which deaths the source records.
{% set has_data_end = wardcast.quote_literal(wardcast.get_site_setting('data_ends_at') is not none) %}
{% set deaths_start_at = wardcast.parse_time_setting(wardcast.get_site_setting('deaths_start_at')) %}
{% set deaths_end_at = wardcast.parse_time_setting(wardcast.get_site_setting('deaths_end_at')) %}
{% set open_visit_limit = wardcast.get_open_visit_limit('visits.started_at') %}

with source_extract as (select * from {{ ref('wardcast_int_extract') }}),

deaths as (select * from {{ ref('wardcast_int_deaths') }}),

stays as (select * from {{ ref('wardcast_int_stays') }}),

ends as (
    select
        {% for series in ['admissions', 'stays', 'visits'] %}
        max(ends_at) filter (where series = '{{ series }}') as {{ series }}_at,
        {% endfor %}
        {% for series in ['hospital_deaths', 'later_deaths', 'death_table', 'reversed_hospital_deaths'] %}
        max(ends_at) filter (where series = '{{ series }}' and exposure_unit = 'discharge') as {{ series }}_at,
        {% endfor %}
        -- A death registry can continue after the visits stop.
        max(coalesce(ends_at, last_at))
        filter (where series = 'later_deaths' and exposure_unit = 'day' and record_count >= 30) as registry_at
    from {{ ref('wardcast_int_recording_ends') }}
),

-- A death during or just after a visit is recorded without any follow-up, so it is not evidence that the source records
-- deaths after discharge.
deaths_near_visits as (
    select distinct deaths.person_id
    from deaths
    inner join {{ ref('wardcast_int_visits') }} as visits
        on deaths.person_id = visits.person_id
        and deaths.died_by >= visits.started_at
        and deaths.died_at <= {{ wardcast.add_hours(
            'coalesce(visits.ended_at, visits.open_as_of, ' ~ open_visit_limit ~ ')', 24
        ) }}
),

counts as (
    select
        count(deaths.died_at) as death_count,
        count(deaths.stay_id) as hospital_death_count,
        count(deaths.stay_id) filter (where deaths.has_discharge_code) as coded_death_count,
        count(deaths.died_at) - count(deaths_near_visits.person_id) as later_death_count
    from deaths
    left join deaths_near_visits on deaths.person_id = deaths_near_visits.person_id
),

inferred as (
    select
        ends.*,
        counts.*,
        source_extract.data_ends_at,
        cast({{ wardcast.quote_literal(deaths_end_at) }} as timestamp) as deaths_end_at,
        least(ends.hospital_deaths_at, case when counts.coded_death_count = 0 then ends.death_table_at end)
            as inferred_hospital_deaths_end_at,
        least(ends.hospital_deaths_at, ends.later_deaths_at, ends.death_table_at) as inferred_deaths_end_at
    from ends
    cross join counts
    cross join source_extract
)

select
    {% for series in ['admissions', 'stays', 'visits'] %}
    coalesce(case when not {{ has_data_end }} then {{ series }}_at end, data_ends_at) as {{ series }}_end_at,
    {% endfor %}
    coalesce(
        deaths_end_at, case when not {{ has_data_end }} then inferred_hospital_deaths_end_at end, data_ends_at
    ) as hospital_deaths_end_at,
    coalesce(
        deaths_end_at,
        case when not {{ has_data_end }} then coalesce(
            inferred_deaths_end_at, greatest(coalesce(stays_at, visits_at, data_ends_at), registry_at)
        ) end,
        data_ends_at
    ) as deaths_end_at,
    coalesce(
        cast({{ wardcast.quote_literal(deaths_start_at) }} as timestamp),
        reversed_hospital_deaths_at
    ) as deaths_start_at,
    inferred_hospital_deaths_end_at,
    inferred_deaths_end_at,
    -- Fewer than 100 stays can have no death by chance, provided that the source has a field that could record one.
    hospital_death_count > 0 or (
        (select count(stays.ended_at) from stays) < 100 and (
            exists (select 1 from {{ ref('wardcast_int_death_records') }})
            or exists (
                select 1 from {{ ref('wardcast_int_visit_spans') }} as spans
                where spans.has_discharge_code and not spans.is_marked_open
            )
        )
    ) as records_hospital_deaths,
    case
        when death_count = 0 then 'none'
        else coalesce(
            {{ wardcast.quote_literal(wardcast.get_site_setting('death_records')) }},
            if(later_death_count >= 0.05 * death_count, 'complete', 'hospital_only')
        )
    end as death_records,
    exists(
        select 1 from {{ ref('wardcast_int_stay_visits') }} as spans
        where spans.is_detail and not spans.is_icu
    ) as records_wards
from inferred
