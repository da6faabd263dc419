-- Each study's included episodes by outcome: the fraction in each group, and the quartiles of age, SAPS II and first
-- values. The dependency below makes a selection of the audits' parents build `features` too.
-- depends_on: {{ ref('wardcast_features') }}
{{ config(alias='baseline_table', schema=none, docs={'show': true}) }}

with memberships as (select * from {{ ref('wardcast_int_episode_groups') }}),

strata as (
    select study, episode_id, person_id, level as outcome, count(*) over (partition by study, level) as episodes
    from memberships
    where attribute in ('everyone', 'outcome')
),

numeric_values as (
    select study, episode_id, 'age' as characteristic, age as value from {{ ref('wardcast_episodes') }}
    where age is not null
    union all
    select study, episode_id, 'saps2' as characteristic, score as value from {{ ref('wardcast_saps2') }}
    union all
    select study, episode_id, variable as characteristic, first as value
    from {{ ref('wardcast_int_study_aggregates') }}
    where prefix = ''
),

-- Quartiles use one episode per person. Otherwise they could disclose the values of a person with many episodes.
person_values as (
    select
        strata.*,
        numeric_values.characteristic,
        case
            when row_number() over (
                partition by strata.study, strata.outcome, numeric_values.characteristic, strata.person_id
                order by strata.episode_id
            ) = 1 then numeric_values.value
        end as value
    from strata
    inner join numeric_values on strata.study = numeric_values.study and strata.episode_id = numeric_values.episode_id
),

summaries as (
    select
        study,
        characteristic,
        cast(null as string) as level,
        outcome,
        episodes,
        count(*) as n,
        count(value) as people,
        {% for name, quantile in [('q1', 0.25), ('median', 0.5), ('q3', 0.75)] %}
        percentile_cont({{ quantile }}) within group (order by value) as {{ name }}{{ ',' if not loop.last }}
        {% endfor %}
    from person_values
    group by all
    union all
    select
        strata.study,
        memberships.attribute as characteristic,
        memberships.level,
        strata.outcome,
        strata.episodes,
        count(*) as n,
        count(distinct strata.person_id) as people,
        null as q1,
        null as median,
        null as q3
    from strata
    inner join memberships on strata.study = memberships.study and strata.episode_id = memberships.episode_id
    where memberships.attribute not in ('everyone', 'outcome')
    group by all
)

select
    study,
    characteristic,
    level,
    outcome,
    episodes,
    n,
    n / episodes as share,
    q1,
    median,
    q3,
    {{ wardcast.select_is_synthetic() }},
    people
from summaries
order by study, characteristic, level, outcome
