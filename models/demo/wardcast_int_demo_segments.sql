-- One row per segment of each stay's route. Care units are sampled independently of severity, so all have the same case
-- mix.
with parameters as (select * from {{ ref('wardcast_int_demo_parameters') }}),

stays as (select * from {{ ref('wardcast_int_demo_stays') }}),

steps as (
    select
        stays.*,
        unnest(stays.route) as minutes,
        generate_subscripts(stays.route, 1) as step
    from stays
),

timed as (
    select
        *,
        stay_id * 10 + step as segment_id,
        step in (3, 4, 6) as is_icu,
        admitted_at + to_minutes(cast(list_sum(route[:step]) as bigint)) as left_at,
        left_at - to_minutes(minutes) as entered_at
    from steps
    where minutes > 0
)

select
    timed.segment_id,
    timed.stay_id,
    timed.person_id,
    timed.is_icu,
    -- A care site's id is the concept of its kind: 9203 is the emergency room, 9201 an inpatient ward.
    case when timed.is_icu then unit.concept_id when timed.step = 1 then 9203 else 9201 end as care_site_id,
    timed.entered_at,
    timed.left_at,
    timed.left_at + to_minutes(if(timed.step = 3, timed.route[4], 0)) as left_level_of_care_at,
    timed.left_at > parameters.extract_ends_at as is_open
from timed
cross join parameters
{{ wardcast.join_random_choice('unit', 'segment_id') }}
where timed.entered_at <= parameters.extract_ends_at
