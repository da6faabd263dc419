-- Whether the model is miscalibrated or discriminates worse in a group than in the rest. Flag rates and error rates
-- differ wherever event rates do, so a gap in those alone is not flagged.
{{ config(alias='fairness_checks', schema=none, docs={'show': true}) }}

with contrasts as (
    select *, p_value * count(p_value) over (partition by study) as scaled_p_value
    from {{ ref('wardcast_int_group_estimates') }}
    where kind = 'contrast'
),

groups as (select * from {{ ref('wardcast_fairness') }})

select
    contrasts.study,
    contrasts.split,
    contrasts.attribute,
    contrasts.level,
    contrasts.metric,
    contrasts.value as difference,
    contrasts.ci_low,
    contrasts.ci_high,
    if(contrasts.scaled_p_value > 1, 1, contrasts.scaled_p_value) as adjusted_p_value,
    case
        when contrasts.p_value is null then 'not_applicable'
        when contrasts.scaled_p_value >= 0.01 then 'passed'
        when contrasts.metric = 'auroc' then if(contrasts.value <= -0.05, 'flagged', 'passed')
        -- The group must itself be miscalibrated, and not only differ from another group that is.
        when least(contrasts.value, groups.value) >= ln(1.25) and groups.ci_low > 0 then 'flagged'
        when greatest(contrasts.value, groups.value) <= -ln(1.25) and groups.ci_high < 0 then 'flagged'
        else 'passed'
    end as status,
    contrasts.n,
    contrasts.events,
    contrasts.reason,
    contrasts.is_synthetic,
    contrasts.people,
    contrasts.event_people,
    contrasts.non_event_people
from contrasts
inner join groups
    on contrasts.study = groups.study
    and contrasts.split = groups.split
    and contrasts.attribute = groups.attribute
    and contrasts.level = groups.level
    and contrasts.metric = groups.metric
order by contrasts.study, contrasts.split, contrasts.attribute, contrasts.level, contrasts.metric
