-- One row that describes the whole extract: its end time, whether its dates are shifted, and time zone errors.
{{ config(post_hook="{{ wardcast.raise_listed_errors(this) }}") }}

{% set now = run_started_at.strftime('%Y-%m-%d %H:%M:%S') %}
{% set data_ends_at = wardcast.parse_time_setting(wardcast.get_site_setting('data_ends_at')) %}

with visits as (select * from {{ ref('wardcast_int_visit_spans') }}),

deaths as (select * from {{ ref('wardcast_int_death_records') }}),

clinical_rows as (select * from {{ ref('wardcast_stg_clinical_rows') }}),

-- A future timestamp is an error or a placeholder, unless the dates were shifted into the future.
shifts as (
    select 2 * count(*) filter (where started_at > timestamp '{{ now }}') > count(started_at) as has_shifted_dates
    from visits
),

bounds as (
    select
        if(has_shifted_dates, timestamp '9999-01-01', {{ wardcast.add_hours("timestamp '" ~ now ~ "'", 48) }})
            as latest_possible_at,
        -- Without source_timezone, local times can be up to 14 hours ahead of UTC.
        case when not has_shifted_dates then {{ wardcast.add_hours(
            "timestamp '" ~ now ~ "'", 0 if wardcast.get_site_setting('source_timezone') else 14
        ) }} end as present_at
    from shifts
),

times as (
    select start_known_at as recorded_at from visits
    union all
    select end_known_at as recorded_at from visits
    where not is_marked_open
    union all
    select died_by as recorded_at from deaths
    union all
    select greatest(occurred_at, recorded_at) as recorded_at from clinical_rows
),

latest as (
    select max(times.recorded_at) as recorded_at
    from times
    inner join bounds on times.recorded_at <= bounds.latest_possible_at
),

zones as (
    {% for table in wardcast.get_timestamp_names() %}
    select
        '{{ table }}' as source_table,
        bool_or(has_zoned_time) as is_zoned,
        bool_or(has_naive_time) as is_naive
    from {{ wardcast.ref_staging_model(table) }}
    {{ 'union all' if not loop.last }}
    {% endfor %}
)

select
    coalesce(
        cast({{ wardcast.quote_literal(data_ends_at) }} as timestamp),
        (select latest.recorded_at from latest)
    ) as data_ends_at,
    (select latest.recorded_at from latest) as last_recorded_at,
    -- A record that is dated slightly in the future moves `data_ends_at`, but must not make a prediction due.
    (
        select bounds.present_at from bounds
        where bounds.present_at < (select latest.recorded_at from latest)
    ) as due_until_at,
    (select shifts.has_shifted_dates from shifts) as has_shifted_dates,
    exists(select 1 from {{ wardcast.ref_staging_model('concept_ancestor') }}) as has_hierarchy,
    case
        when
            bool_or(is_zoned) and bool_or(is_naive)
            and {{ wardcast.quote_literal(not wardcast.get_site_setting('source_timezone')) }}
            then
                min(source_table) filter (where is_zoned) || ' has times with a zone, and '
                || min(source_table) filter (where is_naive) || ' has times or dates without one. '
                || 'Set source_timezone to the zone of the site, such as Europe/Paris.'
    end as validation_error
from zones
