-- The training and test episodes of each fold.
{{ config(alias='split_membership', schema=none, docs={'show': true}) }}

with memberships as (
    select * from {{ wardcast.ref_fit_table('memberships') }}
),

episodes as (select * from {{ ref('wardcast_episodes') }})

select
    memberships.study,
    memberships.split,
    memberships.fold,
    memberships.episode_id,
    episodes.person_id,
    memberships.role,
    episodes.is_synthetic
from memberships
inner join episodes on memberships.study = episodes.study and memberships.episode_id = episodes.episode_id
