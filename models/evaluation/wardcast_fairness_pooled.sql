-- The ensemble's metrics within each attribute's small groups, taken together.
{{ config(alias='fairness_pooled', schema=none, docs={'show': true}) }}

select
    study,
    split,
    attribute,
    groups as group_count,
    metric,
    value,
    ci_low,
    ci_high,
    n,
    events,
    people,
    event_people,
    non_event_people,
    cell_people,
    reason,
    is_synthetic
from {{ ref('wardcast_int_group_estimates') }}
where kind = 'pooled'
order by study, split, attribute, metric
