-- Deaths, in hospital or not.
{{ config(post_hook="{{ wardcast.validate_source_rows(this) }}") }}

{{ wardcast.read_omop_table('death', [
    ('person_id', 'id!', ['person_id']),
    ('died', 'timestamp!', ['death_datetime', 'death_date']),
]) }}
