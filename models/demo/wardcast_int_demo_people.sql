-- The synthetic persons. Age, sex, race and ethnicity do not affect risk, so any performance gap between groups comes
-- from an injected fault.
with parameters as (select * from {{ ref('wardcast_int_demo_parameters') }}),

persons as (select unnest(generate_series(1, {{ wardcast.get_demo_settings().people }})) as person_id)

select
    persons.person_id,
    sex.concept_id as gender_concept_id,
    coalesce(race.concept_id, 0) as race_concept_id,
    coalesce(ethnicity.concept_id, 0) as ethnicity_concept_id,
    chronic_disease.concept_id as chronic_concept_id,
    coalesce(chronic_disease.death_log_odds, 0) as chronic_log_odds,
    least(greatest(
        parameters.mean_age + parameters.age_sd * {{ wardcast.draw_normal('age', 'person_id') }}, 19
    ), 95) as age,
    {{ wardcast.draw_normal('frailty', 'person_id') }} as frailty,
    parameters.extract_starts_at + to_minutes(cast(
        date_diff('minute', parameters.extract_starts_at, parameters.extract_ends_at)
        * {{ wardcast.draw_uniform('first_admission', 'person_id') }} as bigint
    )) as first_admitted_at
from persons
cross join parameters
{{ wardcast.join_random_choice('sex', 'person_id') }}
{{ wardcast.join_random_choice('race', 'person_id') }}
{{ wardcast.join_random_choice('ethnicity', 'person_id') }}
{{ wardcast.join_random_choice('chronic_disease', 'person_id') }}
