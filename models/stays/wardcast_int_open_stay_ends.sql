-- The visit ends that are only the extraction time. The CDM requires an end, so sites assign that time to open stays.
-- It is detected as an end that three or more patients with different starts share, and whose visits far outnumber the
-- admissions after it.
{% set override = wardcast.get_site_setting('open_stays_end_at') %}
{% set rows = [] %}
{% for time in override or [] %}
{% do rows.append({'ended_at': wardcast.parse_time_setting(time)}) %}
{% endfor %}

with spans as (select * from {{ ref('wardcast_int_visit_spans') }}),

source_extract as (select * from {{ ref('wardcast_int_extract') }}),

hospital_visit_ids as (
    select visit_occurrence_id from spans
    where has_icu_concept or (has_admission_concept and not is_detail)
),

hospital_spans as (
    select spans.*
    from spans
    inner join source_extract on spans.end_known_at <= source_extract.last_recorded_at
    where spans.rejection_reason is null
        and spans.visit_occurrence_id in (select hospital_visit_ids.visit_occurrence_id from hospital_visit_ids)
),

-- Relative to a shared end, a later end has weight 2 and a later start has weight 3.
timestamps as (
    select
        is_detail,
        end_known_at as recorded_at,
        min(ended_at) as ended_at,
        least(count(distinct started_at), count(distinct person_id)) as patient_count,
        count(*) as visit_count,
        2 * count(*) as weight
    from hospital_spans
    group by all
    union all
    select is_detail, started_at, null as ended_at, 0 as patient_count, 0 as visit_count, 3 * count(*) as weight
    from hospital_spans
    group by is_detail, started_at
),

-- An export that timestamps each row as it is written spreads the extraction time over a few minutes.
compared as (
    select
        *,
        visit_count > 0
        and sum(patient_count) over last_minutes >= 3
        and sum(visit_count) over last_minutes > coalesce(sum(weight) over following_times, 0) as is_shared
    from timestamps
    window
        last_minutes as (
            partition by is_detail order by recorded_at range between interval 5 minute preceding and current row
        ),
        following_times as (
            partition by is_detail order by recorded_at
            range between interval 1 second following and unbounded following
        )
)

select is_detail, ended_at, recorded_at as end_known_at, visit_count
from compared
{% if override is none %}
where visit_count > 0
qualify bool_or(is_shared) over (
    partition by is_detail order by recorded_at range between current row and interval 5 minute following
)
{% else %}
where ended_at in ({{ wardcast.select_literal_rows(rows, {'ended_at': 'timestamp'}) }})
{% endif %}
