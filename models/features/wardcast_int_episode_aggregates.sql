-- The features that each study selects, for both its timed and its untimed windows, with one column per aggregate. A
-- feature's name is `prefix` followed by its column's name. For column `scalar`, `prefix` is the whole name.
{{ config(materialized='wardcast_view') }}

with episodes as (select * from {{ wardcast.ref_in_database('wardcast_int_episode_windows') }}),

value_windows as (select * from {{ wardcast.ref_in_database('wardcast_int_value_windows') }}),

value_episodes as (
    select
        *,
        if(window_id in (select value_windows.window_id from value_windows), window_id, timed_window_id)
            as value_window_id
    from episodes
),

aggregates as (
    select
        episodes.study,
        episodes.episode_id,
        episodes.is_untimed,
        episodes.is_grid_point,
        summaries.variable,
        if(summaries.is_recent, 'recent_', '') as prefix,
        {% for name in wardcast.get_value_aggregates() %}
        {% set column = 'summaries.' ~ adapter.quote(name) %}
        {% set is_shared = name in wardcast.get_paper_aggregates() %}
        {{ column if is_shared else 'case when episodes.is_extended then ' ~ column ~ ' end' }}
            as {{ adapter.quote(name) }},
        {% endfor %}
        cast(null as double) as scalar
    from {{ wardcast.ref_in_database('wardcast_int_value_aggregates') }} as summaries
    inner join value_episodes as episodes on summaries.window_id = episodes.value_window_id
    where episodes.is_extended or not summaries.is_recent
    {% for model, keys in [
        ('wardcast_int_event_aggregates', ['window_id']), ('wardcast_int_context_features', ['study', 'episode_id'])
    ] %}
    union all
    select
        episodes.study,
        episodes.episode_id,
        episodes.is_untimed,
        episodes.is_grid_point,
        features.variable,
        features.aggregate as prefix,
        {% for name in wardcast.get_value_aggregates() %}
        null as {{ adapter.quote(name) }},
        {% endfor %}
        features.value as scalar
    from {{ wardcast.ref_in_database(model) }} as features
    inner join episodes
        on episodes.is_extended
        {% for key in keys %}
        and features.{{ key }} = episodes.{{ key }}
        {% endfor %}
    {% endfor %}
)

-- With an inner join here, DuckDB would expect a few rows, and make this view the build side of later joins.
select * from aggregates
where exists (
    select 1 from {{ wardcast.ref_in_database('wardcast_int_study_variables') }} as selected
    where selected.study = aggregates.study and selected.variable = aggregates.variable
)
