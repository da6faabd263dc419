-- A death in hospital has a timestamp. A death after discharge has only a date, as in a death registry.
with parameters as (select * from {{ ref('wardcast_int_demo_parameters') }}),

stays as (select * from {{ ref('wardcast_int_demo_stays') }})

select
    stays.person_id,
    cast(stays.died_at as date) as death_date,
    if(stays.dies, stays.died_at, null) as death_datetime,
    32817 as death_type_concept_id -- EHR
from stays
cross join parameters
where stays.died_at <= parameters.extract_ends_at
