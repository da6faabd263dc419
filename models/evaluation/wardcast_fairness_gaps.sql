-- The widest difference between two groups, for each criterion of fairness.
{{ config(alias='fairness_gaps', schema=none, docs={'show': true}) }}

select
    study,
    split,
    attribute,
    criterion,
    value as gap,
    ci_low,
    ci_high,
    metric,
    highest,
    lowest,
    groups as group_count,
    n,
    events,
    reason,
    is_synthetic
from {{ ref('wardcast_int_group_estimates') }}
where kind = 'gap'
order by study, split, attribute, criterion
