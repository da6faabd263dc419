-- Rows of `person`. CDM 6.0 stores the time of death in this table.
{{ config(post_hook="{{ wardcast.validate_source_rows(this) }}") }}

{{ wardcast.read_omop_table('person', [
    ('person_id', 'id!', ['person_id']),
    ('birth_year', 'id!', ['year_of_birth']),
    ('birth_month', 'id', ['month_of_birth']),
    ('birth_day', 'id', ['day_of_birth']),
    ('born_on', 'date', ['birth_datetime']),
    ('died', 'timestamp', ['death_datetime', 'death_date']),
    ('sex_concept_id', 'id', ['gender_concept_id']),
    ('race_concept_id', 'id', ['race_concept_id']),
    ('ethnicity_concept_id', 'id', ['ethnicity_concept_id']),
], required=true) }}
