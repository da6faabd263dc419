-- Warnings about each study's model. No message contains a figure that is based on 1 to 10 people.
{{ config(materialized='wardcast_view') }}

with statements as (select * from {{ ref('wardcast_evidence_statements') }}),

metrics as (
    select * from {{ ref('wardcast_metrics') }}
    where model = 'ensemble' and {{ wardcast.has_enough_people() }}
),

failed_groups as (
    select *, attribute || ' ' || level as subject from {{ ref('wardcast_fairness_checks') }}
    where status = 'flagged'
    qualify row_number() over (partition by study, attribute, level, metric order by adjusted_p_value, split) = 1
),

group_metrics as (select * from {{ ref('wardcast_fairness') }}),

suspicious_features as (
    select * from {{ ref('wardcast_feature_screen') }}
    where suspicion is not null
    qualify row_number() over (partition by study, variable order by auroc desc, aggregate asc) = 1
)

-- A more homogeneous group is harder to rank, so a lower AUROC is only a caution.
select
    failed_groups.study,
    case
        when failed_groups.metric = 'auroc' then 'group_ranked_worse'
        when failed_groups.difference > 0 then 'group_risk_understated'
        else 'group_risk_overstated'
    end as message_id,
    failed_groups.subject,
    [
        {{ wardcast.format_group('failed_groups') }},
        {{ wardcast.format_estimate('group_metrics') }},
        {{ wardcast.format_split('failed_groups.split') }}
    ] as arguments
from failed_groups
inner join group_metrics
    on failed_groups.study = group_metrics.study
    and failed_groups.split = group_metrics.split
    and failed_groups.attribute = group_metrics.attribute
    and failed_groups.level = group_metrics.level
    and group_metrics.metric = if(failed_groups.metric = 'auroc', 'auroc', 'observed_expected')

union all
select
    gaps.study,
    'unequal_sensitivity' as message_id,
    gaps.attribute as subject,
    [replace(gaps.attribute, '_', ' '), gaps.lowest, gaps.highest] as arguments
from {{ ref('wardcast_fairness_gaps') }} as gaps
inner join statements on gaps.study = statements.study and gaps.split = statements.split
where gaps.criterion = 'equal_opportunity' and gaps.ci_low >= 0.05

union all
select
    study,
    'miscalibrated_' || metric as message_id,
    split || ' ' || metric as subject,
    [{{ wardcast.format_split('split') }}, {{ wardcast.format_estimate('metrics') }}] as arguments
from metrics
where metric in ('observed_expected', 'calibration_slope') and (ci_high < 0.9 or ci_low > 1.1)

union all
select
    metrics.study,
    'no_better_than_chance' as message_id,
    '' as subject,
    [{{ wardcast.format_estimate('metrics') }}] as arguments
from metrics
inner join statements on metrics.study = statements.study and metrics.split = statements.split
where metrics.metric = 'auroc' and metrics.ci_low <= 0.5

union all
select
    metrics.study,
    'worse_outside_training' as message_id,
    metrics.split as subject,
    [
        format('{:.2f}', cv.value),
        {{ wardcast.format_estimate('metrics') }},
        {{ wardcast.format_split('metrics.split') }}
    ] as arguments
from metrics
inner join metrics as cv on metrics.study = cv.study and metrics.metric = cv.metric and cv.split = 'cv'
where metrics.metric = 'auroc' and metrics.ci_high < cv.ci_low

union all
select
    comparisons.study,
    if(comparisons.verdict = 'unclear', 'no_better_than_baseline', 'worse_than_baseline') as message_id,
    comparisons.model as subject,
    [if(
        comparisons.model in ('logistic_regression', 'xgboost', 'prevalence', 'saps2', 'ensemble_saps2'),
        replace(replace(comparisons.model, '_', ' '), 'saps2', 'SAPS II'),
        '“' || comparisons.model || '”'
    )] as arguments
from {{ ref('wardcast_comparisons') }} as comparisons
inner join statements on comparisons.study = statements.study and comparisons.split = statements.split
where comparisons.metric = 'auroc' and comparisons.role = 'baseline'
    and {{ wardcast.has_enough_people(['comparisons.event_people', 'comparisons.non_event_people']) }}
    and (
        comparisons.verdict = 'ensemble_worse'
        or (comparisons.verdict = 'unclear' and comparisons.model = statements.strongest_baseline)
    )

union all
select aurocs.study, 'score_reversed' as message_id, aurocs.model as subject, [aurocs.model] as arguments
from {{ ref('wardcast_metrics') }} as aurocs
inner join statements on aurocs.study = statements.study and aurocs.split = statements.split
inner join {{ ref('wardcast_models') }} as models
    on aurocs.study = models.study and aurocs.model || '_recalibrated' = models.model and models.role = 'baseline'
where aurocs.metric = 'auroc' and aurocs.ci_high < 0.5 and {{ wardcast.has_enough_people() }}

union all
select
    study,
    'shortcut_' || check_name as message_id,
    check_name as subject,
    [format('{:.3f}', -change), format('{:.3f}', change)] as arguments
from {{ ref('wardcast_shortcuts') }}
where status = 'flagged' and check_name != 'single_feature'
    and {{ wardcast.has_enough_people() }}

union all
select
    study,
    if(suspicion = 'ranks_too_well', 'feature_ranks_too_well', 'feature_marks_outcome') as message_id,
    variable as subject,
    [variable, aggregate] as arguments
from suspicious_features

union all
select distinct study, 'weak_agreement' as message_id, ratings as subject, [ratings] as arguments
from {{ ref('wardcast_agreement') }}
where statistic = 'krippendorff_alpha' and value < 0.667
