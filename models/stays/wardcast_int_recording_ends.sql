-- The time at which each series of records stops being dense. `ends_at` is null for a series that does not stop. Visit
-- rates are per day. Death rates are per discharge, so that a fall in activity is not mistaken for the end of death
-- recording.
with source_extract as (select * from {{ ref('wardcast_int_extract') }}),

days as (select * from {{ ref('wardcast_int_daily_counts') }}),

-- The earliest 5% of records are omitted, so that an outlying early date does not lower the rate.
calendar_days as (
    select series, day_index, record_count, last_at from days
    where series in ('admissions', 'stays', 'visits', 'later_deaths')
    qualify
        sum(record_count) over (partition by series order by day_index)
        >= 0.05 * sum(record_count) over (partition by series)
),

calendar_exposures as (
    select *, coalesce(day_index - lag(day_index) over (partition by series order by day_index), 1) as exposure
    from (
        select * from calendar_days
        union all
        select distinct
            calendar_days.series,
            {{ wardcast.get_day_index('source_extract.data_ends_at') }} as day_index,
            0 as record_count,
            cast(null as timestamp) as last_at
        from calendar_days
        cross join source_extract
    ) as with_data_end
),

calendar_ends as (
    {{ wardcast.find_recording_end('calendar_exposures', min_record_count=30, min_day_count=10) }}
),

death_series as (
    select {{ wardcast.unnest_list("'hospital_deaths|later_deaths|death_table'") }} as series
),

discharge_exposures as (
    select *
    from (
        select series, day_index, record_count, last_at, 0 as exposure from days
        where series in (select death_series.series from death_series)
        union all
        select death_series.series, days.day_index, 0 as record_count, null as last_at, days.record_count as exposure
        from days
        cross join death_series
        where days.series = 'discharges'
    ) as deaths_and_discharges
    where coalesce(day_index <= (
        select {{ wardcast.get_day_index('max(calendar_ends.ends_at)') }} from calendar_ends
        where calendar_ends.series = 'stays'
    ), true)
),

-- With `day_index` negated, the detected end is the time at which the recording of hospital deaths starts.
both_directions as (
    select * from discharge_exposures
    union all
    select
        'reversed_hospital_deaths' as series,
        -day_index as day_index,
        if(series = 'discharges', 0, record_count) as record_count,
        if(series = 'discharges', null, first_at) as last_at,
        if(series = 'discharges', record_count, 0) as exposure
    from days
    where series in ('discharges', 'hospital_deaths')
),

discharge_ends as (
    {{ wardcast.find_recording_end('both_directions', min_record_count=3, min_day_count=3) }}
)

select 'day' as exposure_unit, * from calendar_ends
union all
select 'discharge' as exposure_unit, * from discharge_ends
