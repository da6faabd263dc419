-- Every model's metrics, over the held-out episodes of all folds together.
{{ config(alias='metrics', schema=none, docs={'show': true}) }}

select
    study,
    model,
    split,
    metric,
    value,
    ci_low,
    ci_high,
    n,
    events,
    reason,
    is_synthetic,
    people,
    event_people,
    non_event_people,
    cell_people
from {{ ref('wardcast_int_estimates') }}
where not is_difference
order by study, model, split, metric
