with persons as (
    select
        *,
        cast(first_admitted_at as date) - cast(age * 365.25 as integer) as born_on
    from {{ ref('wardcast_int_demo_people') }}
)

select
    person_id,
    gender_concept_id,
    year(born_on) as year_of_birth,
    month(born_on) as month_of_birth,
    day(born_on) as day_of_birth,
    cast(born_on as timestamp) as birth_datetime,
    race_concept_id,
    ethnicity_concept_id
from persons
