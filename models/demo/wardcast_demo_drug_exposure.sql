-- Vasopressor infusions, with one row per scheduled renewal.
with parameters as (select * from {{ ref('wardcast_int_demo_parameters') }}),

rounds as (
    select * from {{ ref('wardcast_int_demo_rounds') }}
    where panel = 'vasopressor'
)

select
    rounds.round_id as drug_exposure_id,
    rounds.person_id,
    vasopressor.concept_id as drug_concept_id,
    cast(rounds.done_at as date) as drug_exposure_start_date,
    rounds.done_at as drug_exposure_start_datetime,
    cast(least(rounds.next_due_at, parameters.extract_ends_at) as date) as drug_exposure_end_date,
    least(rounds.next_due_at, parameters.extract_ends_at) as drug_exposure_end_datetime,
    32817 as drug_type_concept_id, -- EHR
    rounds.stay_id as visit_occurrence_id
from rounds
cross join parameters
{{ wardcast.join_random_choice('vasopressor', 'stay_id') }}
