-- Each event's summary over each window, and over the record before it.
with windows as (select * from {{ ref('wardcast_int_windows') }}),

events as (
    select
        events.window_id,
        events.variable,
        events.occurred_at >= windows.window_start_at as is_in_window,
        events.occurred_at >= windows.recent_from as is_recent,
        {{ wardcast.diff_hours('events.occurred_at', 'windows.predict_at') }} as hours_since
    from {{ ref('wardcast_int_window_events') }} as events
    inner join windows on events.window_id = windows.window_id
),

summaries as (
    select
        window_id,
        variable,
        nullif(count(*) filter (where is_in_window), 0) as count,
        nullif(count(*) filter (where is_recent), 0) as recent_count,
        nullif(count(*) filter (where not is_in_window), 0) as history_count,
        max(hours_since) filter (where is_in_window) as hours_since_first,
        min(hours_since) filter (where is_in_window) as hours_since_last
    from events
    group by all
)

{{ wardcast.unpivot_aggregates('summaries', ['window_id', 'variable'], [
    'count', 'recent_count', 'history_count', 'hours_since_first', 'hours_since_last'
]) }}
