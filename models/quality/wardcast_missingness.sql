-- How often each variable is absent from the window, in each group of a study's included episodes.
{{ config(alias='missingness', schema=none, docs={'show': true}) }}

with memberships as (select * from {{ ref('wardcast_int_episode_groups') }}),

study_variables as (
    select study_variables.*
    from {{ ref('wardcast_int_study_variables') }} as study_variables
    inner join {{ ref('wardcast_variables') }} as variables on study_variables.variable = variables.variable
    where variables.variable_group != 'context'
),

present as (select * from {{ ref('wardcast_int_recorded_variables') }}),

group_sizes as (
    select study, attribute, level, count(*) as episodes from memberships
    group by all
),

recorded as (
    select memberships.study, memberships.attribute, memberships.level, present.variable, count(*) as episodes
    from memberships
    inner join present on memberships.study = present.study and memberships.episode_id = present.episode_id
    group by all
),

counts as (
    select
        group_sizes.study,
        study_variables.variable,
        group_sizes.attribute,
        group_sizes.level,
        group_sizes.episodes,
        group_sizes.episodes - coalesce(recorded.episodes, 0) as missing
    from group_sizes
    inner join study_variables on group_sizes.study = study_variables.study
    left join recorded
        on group_sizes.study = recorded.study
        and group_sizes.attribute = recorded.attribute
        and group_sizes.level = recorded.level
        and study_variables.variable = recorded.variable
)

select
    *,
    missing / episodes as missing_share,
    {{ wardcast.compute_wilson_bound('missing', 'episodes', '-') }} as ci_low,
    {{ wardcast.compute_wilson_bound('missing', 'episodes', '+') }} as ci_high,
    {{ wardcast.select_is_synthetic() }}
from counts
order by study, variable, attribute, level
