-- The cohort flow from all stays to each study's labelled episodes, with one row per step that removes any.
{{ config(alias='attrition', schema=none, docs={'show': true}) }}

with studies as (select * from {{ ref('wardcast_studies') }}),

episodes as (select * from {{ ref('wardcast_episodes') }}),

anchors as (select * from {{ ref('wardcast_int_anchors') }}),

stays as (select * from {{ ref('wardcast_int_stays') }}),

reasons as (
    select * from {{ ref('wardcast_seed_reasons') }}
    where kind != 'row'
),

dispositions as (
    select study, person_id, coalesce(exclusion, unlabelled_reason) as reason from episodes
    union all
    select studies.study, stays.person_id, 'no_anchor' as reason
    from studies
    cross join stays
    where not exists (
        select 1 from anchors
        where anchors.study = studies.study and anchors.stay_id = stays.stay_id
    )
),

-- A person is removed at the step that removes their last episode. A person with a labelled episode is never removed.
exits as (
    select dispositions.study, dispositions.person_id, max(reasons.position) as position
    from dispositions
    left join reasons on dispositions.reason = reasons.reason
    group by dispositions.study, dispositions.person_id
    having count(reasons.position) = count(*)
),

exit_counts as (
    select study, position, count(person_id) as people from exits
    group by study, position
),

totals as (
    select studies.study, count(dispositions.study) as total, count(distinct dispositions.person_id) as people
    from studies
    left join dispositions on studies.study = dispositions.study
    group by all
),

steps as (
    select
        study,
        0 as position,
        'all_stays' as reason,
        'Hospital stays, counted once for each anchor that they hold' as meaning,
        false as is_scored,
        0 as removed,
        0 as removed_people
    from studies
    union all
    select
        dispositions.study,
        reasons.position,
        dispositions.reason,
        reasons.meaning,
        reasons.kind = 'label' as is_scored,
        count(*) as removed,
        count(distinct dispositions.person_id) as removed_people
    from dispositions
    inner join reasons on dispositions.reason = reasons.reason
    group by all
)

select
    steps.study,
    row_number() over preceding_steps - 1 as step,
    steps.reason,
    steps.meaning,
    steps.removed,
    cast(totals.total - sum(steps.removed) over preceding_steps as bigint) as remaining,
    steps.is_scored,
    {{ wardcast.select_is_synthetic() }},
    steps.removed_people,
    cast(totals.people - sum(coalesce(exit_counts.people, 0)) over preceding_steps as bigint) as remaining_people
from steps
inner join totals on steps.study = totals.study
left join exit_counts on steps.study = exit_counts.study and steps.position = exit_counts.position
window preceding_steps as (partition by steps.study order by steps.position)
order by steps.study, step
