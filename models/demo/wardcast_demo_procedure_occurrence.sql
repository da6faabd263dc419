-- Ventilation has one row per scheduled charting. An operation immediately precedes the first ICU stay or, if there is
-- none, the ward stay.
with parameters as (select * from {{ ref('wardcast_int_demo_parameters') }}),

stays as (select * from {{ ref('wardcast_int_demo_stays') }}),

rounds as (select * from {{ ref('wardcast_int_demo_rounds') }}),

procedures as (
    select
        round_id as procedure_id,
        stay_id,
        person_id,
        4230167 as concept_id, -- artificial respiration
        done_at
    from rounds
    where panel = 'ventilation'

    union all

    select
        stays.stay_id as procedure_id,
        stays.stay_id,
        stays.person_id,
        operation.concept_id,
        stays.admitted_at + to_minutes(greatest(stays.route[1] + stays.route[2] - 60, 0)) as done_at
    from stays
    cross join parameters
    {{ wardcast.join_random_choice('operation', 'stay_id') }}
    where {{ wardcast.draw_bernoulli('surgery', 'stay_id', 'surgery_share') }} and done_at <= parameters.extract_ends_at
)

select
    procedure_id as procedure_occurrence_id,
    person_id,
    concept_id as procedure_concept_id,
    cast(done_at as date) as procedure_date,
    done_at as procedure_datetime,
    32817 as procedure_type_concept_id, -- EHR
    stay_id as visit_occurrence_id
from procedures
