-- The mean of each metric over the folds, with its standard error, as the EHR-ML paper reports it.
{{ config(alias='fold_summary', schema=none, docs={'show': true}) }}

select
    study,
    model,
    split,
    metric,
    avg(value order by fold) as mean,
    stddev_samp(value order by fold) / sqrt(count(value)) as standard_error,
    count(value) as folds,
    cast(coalesce(sum(n) filter (where value is not null), 0) as bigint) as n,
    cast(coalesce(sum(events) filter (where value is not null), 0) as bigint) as events,
    case
        when count(value) = 0 then min(reason)
        when count(value) = 1 then 'one fold has no standard error'
    end as reason,
    is_synthetic
from {{ ref('wardcast_fold_metrics') }}
group by study, model, split, metric, is_synthetic
order by study, model, split, metric
