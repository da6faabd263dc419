-- How much of the ensemble's AUROC could come from how care was recorded, rather than from the patient.
{{ config(alias='shortcuts', schema=none, docs={'show': true}) }}

with fits as (select * from {{ ref('wardcast_fits') }}),

aurocs as (
    select * from {{ ref('wardcast_metrics') }}
    where split = 'cv' and metric = 'auroc'
),

differences as (
    select * from {{ ref('wardcast_comparisons') }}
    where split = 'cv' and metric = 'auroc' and role = 'shortcut'
),

strongest_features as (
    select * from {{ ref('wardcast_feature_screen') }}
    qualify row_number() over (
        partition by study order by suspicion is null asc, auroc desc, variable asc, aggregate asc
    ) = 1
),

model_checks as (select unnest(['without_pattern', 'pattern_only', 'ignoring_result_times']) as check_name),

checks as (
    select
        fits.study,
        model_checks.check_name,
        aurocs.value as auroc,
        aurocs.ci_low,
        aurocs.ci_high,
        -differences.difference + 0 as change,
        -differences.ci_high as change_low,
        -differences.ci_low as change_high,
        aurocs.n,
        aurocs.events,
        aurocs.event_people,
        aurocs.non_event_people,
        case model_checks.check_name
            when 'without_pattern' then change <= -0.02 and change_high < 0
            when 'pattern_only' then aurocs.ci_low > 0.5 and auroc - 0.5 >= 0.9 * (differences.ensemble_value - 0.5)
            when 'ignoring_result_times' then change >= 0.01 and change_low > 0
        end as is_flagged,
        coalesce(fits.reason, if(aurocs.model is null, 'the shortcut models were not fitted', aurocs.reason)) as reason
    from fits
    cross join model_checks
    left join aurocs on fits.study = aurocs.study and model_checks.check_name = aurocs.model
    left join differences on fits.study = differences.study and model_checks.check_name = differences.model
    union all by name
    select
        fits.study,
        'single_feature' as check_name,
        strongest_features.variable,
        strongest_features.aggregate,
        strongest_features.auroc,
        strongest_features.ci_low,
        strongest_features.ci_high,
        strongest_features.n,
        strongest_features.events,
        strongest_features.event_people,
        strongest_features.non_event_people,
        strongest_features.suspicion is not null as is_flagged,
        case
            when not {{ wardcast.has_enough_people([
                'strongest_features.event_people', 'strongest_features.non_event_people'
            ]) }} then 'too few people with or without the outcome, or no features'
        end as reason
    from fits
    left join strongest_features on fits.study = strongest_features.study
)

select
    study,
    check_name,
    case when is_flagged then 'flagged' when reason is not null then 'not_applicable' else 'passed' end as status,
    auroc,
    ci_low,
    ci_high,
    change,
    change_low,
    change_high,
    variable,
    aggregate,
    n,
    events,
    reason,
    {{ wardcast.select_is_synthetic() }},
    event_people,
    non_event_people
from checks
order by study, check_name
