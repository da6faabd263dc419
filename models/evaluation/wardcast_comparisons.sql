-- The ensemble minus each other model, on the same episodes and the same resamples.
{{ config(alias='comparisons', schema=none, docs={'show': true}) }}

with differences as (
    select *, metric in ('brier', 'ici') as is_lower_better from {{ ref('wardcast_int_estimates') }}
    where is_difference
),

metrics as (select * from {{ ref('wardcast_metrics') }}),

models as (select * from {{ ref('wardcast_models') }})

select
    differences.study,
    differences.model,
    models.role,
    differences.split,
    differences.metric,
    differences.ensemble_value,
    metrics.value as model_value,
    differences.value as difference,
    differences.ci_low,
    differences.ci_high,
    case
        when differences.ci_low > 0 then if(differences.is_lower_better, 'ensemble_worse', 'ensemble_better')
        when differences.ci_high < 0 then if(differences.is_lower_better, 'ensemble_better', 'ensemble_worse')
        else 'unclear'
    end as verdict,
    differences.n,
    differences.events,
    differences.reason,
    differences.is_synthetic,
    differences.people,
    differences.event_people,
    differences.non_event_people
from differences
inner join models on differences.study = models.study and differences.model = models.model
inner join metrics
    on differences.study = metrics.study
    and differences.model = metrics.model
    and differences.split = metrics.split
    and differences.metric = metrics.metric
order by differences.study, differences.model, differences.split, differences.metric
