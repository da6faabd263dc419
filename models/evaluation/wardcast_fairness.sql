-- The ensemble's metrics within each group of people.
{{ config(alias='fairness', schema=none, docs={'show': true}) }}

select
    study,
    split,
    attribute,
    level,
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
from {{ ref('wardcast_int_group_estimates') }}
where kind = 'group'
order by study, split, attribute, level, metric
