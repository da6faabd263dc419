-- The fraction of each study's included episodes that have each variable in their window.
{{ config(alias='variable_coverage', schema=none, docs={'show': true}) }}

with included as (
    select study, episode_id, person_id, count(*) over (partition by study, person_id) as episode_count
    from {{ ref('wardcast_int_episode_groups') }}
    where attribute = 'everyone'
),

totals as (
    select study, count(distinct person_id) as people from included
    group by study
),

by_person as (
    select included.study, recorded.variable, count(*) = max(included.episode_count) as is_always_measured
    from included
    inner join {{ ref('wardcast_int_recorded_variables') }} as recorded
        on included.study = recorded.study and included.episode_id = recorded.episode_id
    group by included.study, recorded.variable, included.person_id
),

person_counts as (
    select study, variable, count(*) as ever_measured, count(*) filter (where is_always_measured) as always_measured
    from by_person
    group by study, variable
)

select
    missingness.study,
    missingness.variable,
    missingness.episodes,
    missingness.episodes - missingness.missing as measured,
    1 - missingness.missing_share as coverage,
    1 - missingness.ci_high as ci_low,
    1 - missingness.ci_low as ci_high,
    missingness.is_synthetic,
    totals.people,
    coalesce(person_counts.ever_measured, 0) as measured_people,
    totals.people - coalesce(person_counts.always_measured, 0) as missing_people
from {{ ref('wardcast_missingness') }} as missingness
inner join totals on missingness.study = totals.study
left join person_counts on missingness.study = person_counts.study and missingness.variable = person_counts.variable
where missingness.attribute = 'everyone'
