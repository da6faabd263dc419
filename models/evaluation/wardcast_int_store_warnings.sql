-- Warnings about stored models. No message contains a count of episodes.
{{ config(materialized='wardcast_view') }}

{#- `wardcast score` shares nothing, and must report an absent input however few patients it scores. #}
{% set is_scoring = wardcast.quote_literal(wardcast.get_scoring_days() is not none) %}

with stored as (select * from {{ ref('wardcast_stored_models') }}),

-- Drift rows that are based on few people are excluded, because they would disclose those patients' data.
drift as (
    select * from {{ ref('wardcast_drift') }}
    where {{ wardcast.has_enough_people(['people']) }} or {{ is_scoring }}
),

scored as (
    select
        scores.study,
        count(*) as n,
        count(*) filter (where scores.is_unlike_training) as out_of_distribution_n,
        count(distinct episodes.person_id) filter (where scores.is_unlike_training) as out_of_distribution_people,
        bool_or(scores.is_training_row) as has_training_rows
    from {{ ref('wardcast_scores') }} as scores
    inner join stored on scores.study = stored.study and stored.role = 'used'
    inner join {{ ref('wardcast_episodes') }} as episodes
        on scores.study = episodes.study and scores.episode_id = episodes.episode_id
    group by scores.study
),

drifted as (
    select
        study,
        status = 'absent' as is_absent,
        bool_or(training_missing_share < 0.8) as was_common,
        string_agg(distinct variable, ', ' order by variable) as names
    from drift
    where aggregate != 'score' and variable != 'site'
        and (status = 'absent' or (month is null and status like '%drifted'))
    group by all
),

aurocs as (
    select * from {{ ref('wardcast_metrics') }}
    where model = 'ensemble' and split = 'external' and metric = 'auroc'
    and {{ wardcast.has_enough_people() }}
)

select study, 'not_stored' as message_id, '' as subject, [reason] as arguments
from stored
where role = 'fitted' and path is null

union all
select study, 'learnt_from_synthetic' as message_id, '' as subject, [] as arguments
from stored
where role = 'used' and learnt_from_synthetic and not is_synthetic

union all
select study, 'events_differ' as message_id, '' as subject, [reason] as arguments
from stored
where role = 'used' and reason is not null

union all
select study, 'training_source' as message_id, '' as subject, [] as arguments
from scored
where has_training_rows

union all
select study, 'unlike_training' as message_id, '' as subject, [] as arguments
from scored
where out_of_distribution_n > n / 5
    and ({{ wardcast.has_enough_people(['out_of_distribution_people']) }} or {{ is_scoring }})

union all
select
    study,
    case
        when not is_absent then 'inputs_drifted'
        when was_common then 'common_inputs_absent'
        else 'rare_inputs_absent'
    end as message_id,
    '' as subject,
    [names] as arguments
from drifted

union all
select distinct study, 'other_care_sites' as message_id, '' as subject, [] as arguments
from drift
where variable = 'site' and status = 'absent'

union all
select
    study,
    if(bool_or(month is null), 'risks_drifted', 'risks_drifted_in_months') as message_id,
    '' as subject,
    [] as arguments
from drift
where aggregate = 'score' and status = 'values_drifted'
group by study

union all
-- An AUROC's variance is at most A(1 - A) over the size of the rarer class, which allows for the error in cv_auroc.
select
    stored.study,
    'worse_at_this_site' as message_id,
    'external' as subject,
    [format('{:.2f}', stored.cv_auroc), {{ wardcast.format_estimate('aurocs') }}] as arguments
from stored
inner join aurocs on stored.study = aurocs.study
inner join {{ ref('wardcast_fits') }} as fits on stored.study = fits.study
where stored.role = 'used'
    and aurocs.ci_high < stored.cv_auroc
    - 1.959964 * sqrt(stored.cv_auroc * (1 - stored.cv_auroc) / least(fits.events, fits.n - fits.events))
