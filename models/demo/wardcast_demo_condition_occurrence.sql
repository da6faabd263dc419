-- Billing codes. They depend on how the stay ended, but have the timestamp of its start. This is deliberate label
-- leakage: a model that read the codes of the current stay would have inflated performance.
with parameters as (select * from {{ ref('wardcast_int_demo_parameters') }}),

stays as (
    select * from {{ ref('wardcast_int_demo_stays') }}
    where not is_open
),

coded as (
    select
        stays.*,
        parameters.sepsis_log_odds + parameters.sepsis_per_course * stays.course
        + if(stays.dies, parameters.sepsis_if_died, 0) as log_odds,
        {{ wardcast.draw_bernoulli_logit('sepsis', 'stay_id', 'log_odds') }} as has_sepsis,
        [
            stays.chronic_concept_id,
            if(has_sepsis, 132797, null), -- sepsis
            if(has_sepsis and stays.dies, 196236, null) -- septic shock
        ] as concept_ids
    from stays
    cross join parameters
),

codes as (
    select
        *,
        unnest(concept_ids) as concept_id,
        generate_subscripts(concept_ids, 1) as line
    from coded
)

select
    stay_id * 10 + line as condition_occurrence_id,
    person_id,
    concept_id as condition_concept_id,
    cast(admitted_at as date) as condition_start_date,
    admitted_at as condition_start_datetime,
    32821 as condition_type_concept_id, -- EHR billing record
    stay_id as visit_occurrence_id
from codes
where concept_id is not null
