-- Each fold of each requested validation split, with its size or the reason that it was not run.
{{ config(alias='splits', schema=none, docs={'show': true}) }}

with folds as (
    select * from {{ wardcast.ref_fit_table('splits') }}
),

membership as (select * from {{ ref('wardcast_split_membership') }}),

episodes as (select * from {{ ref('wardcast_episodes') }}),

labelled as (
    select study, count(label) as n from episodes
    where not is_holdout
    group by all
),

sizes as (
    select
        membership.study,
        membership.split,
        membership.fold,
        count(*) filter (where membership.role = 'train') as train_n,
        count(*) filter (where membership.role = 'train' and episodes.label = 1) as train_events,
        count(*) filter (where membership.role = 'test') as test_n,
        count(*) filter (where membership.role = 'test' and episodes.label = 1) as test_events,
        count(*) filter (where not episodes.is_holdout) as used_n
    from membership
    inner join episodes on membership.study = episodes.study and membership.episode_id = episodes.episode_id
    group by all
)

select
    folds.study,
    folds.split,
    coalesce(folds.fold, 1) as fold,
    folds.reason is null as is_done,
    folds.reason,
    folds.cut_at,
    cast({{ wardcast.to_local('folds.cut_at') }} as date) as cut_on,
    folds.site,
    sizes.train_n,
    sizes.train_events,
    sizes.test_n,
    sizes.test_events,
    labelled.n - sizes.used_n as left_out_n,
    {{ wardcast.select_is_synthetic() }}
from folds
left join sizes on folds.study = sizes.study and folds.split = sizes.split and folds.fold = sizes.fold
left join labelled on folds.study = labelled.study
