-- Entries to cohorts made with OHDSI's tools.
{{ config(post_hook="{{ wardcast.validate_source_rows(this) }}") }}

{{ wardcast.read_omop_table('cohort', [
    ('cohort_id', 'id!', ['cohort_definition_id']),
    ('person_id', 'id!', ['subject_id']),
    ('entered', 'timestamp!', ['cohort_start_datetime', 'cohort_start_date']),
], required=wardcast.get_studies() | selectattr('anchor.kind', 'eq', 'cohort') | list) }}
