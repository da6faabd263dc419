-- One row per person, with the names of their demographic groups.
with persons as (
    select * from {{ ref('wardcast_stg_omop__person') }}
    where person_id is not null
    qualify row_number() over (
        partition by person_id
        order by {{ wardcast.order_nulls_last(
            'birth_year, birth_month, birth_day, born_on, sex_concept_id, race_concept_id, ethnicity_concept_id'
        ) }}
    ) = 1
),

births as (
    select
        *,
        coalesce(birth_year, year(born_on)) as known_year,
        coalesce(birth_month, month(born_on), 1) as known_month,
        coalesce(birth_day, day(born_on), 1) as known_day
    from persons
),

group_names as (select * from {{ ref('wardcast_seed_groups') }})

select
    persons.person_id,
    persons.known_year as birth_year,
    -- As month * 100 + day. With only a year of birth, age is the difference in years, as in OHDSI's tools.
    persons.known_month * 100 + persons.known_day as birthday,
    -- The 48-hour margin allows for time zones, and for a newborn's visit that starts with the mother's.
    {{ wardcast.add_hours(
        "try_cast(persons.known_year || '-' || persons.known_month || '-' || persons.known_day as timestamp)", -48
    ) }} as earliest_record_at,
    {% for attribute in ['sex', 'race', 'ethnicity'] %}
    coalesce(
        {{ attribute }}_names.name, 'concept_' || nullif(persons.{{ attribute }}_concept_id, 0), 'unknown'
    ) as {{ attribute }}{{ ',' if not loop.last }}
    {% endfor %}
from births as persons
{% for attribute in ['sex', 'race', 'ethnicity'] %}
left join group_names as {{ attribute }}_names
    on persons.{{ attribute }}_concept_id = {{ attribute }}_names.concept_id
    and {{ attribute }}_names.attribute = '{{ attribute }}'
{% endfor %}
