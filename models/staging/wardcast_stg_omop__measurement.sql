-- Rows of `measurement`. OMOP has no result time: `available_datetime` is an optional extension.
{{ config(
    materialized='wardcast_source_rows', post_hook="{{ wardcast.validate_source_rows(this, allows_invalid_rows=true) }}"
) }}

{{ wardcast.read_omop_table('measurement', [
    ('row_id', 'id!', ['measurement_id']),
    ('person_id', 'id!', ['person_id']),
    ('visit_occurrence_id', 'id', ['visit_occurrence_id']),
    ('concept_id', 'id!', ['measurement_concept_id']),
    ('type_concept_id', 'id', ['measurement_type_concept_id']),
    ('occurred', 'timestamp!', ['measurement_datetime', 'measurement_date']),
    ('recorded', 'timestamp', ['available_datetime']),
    ('value', 'number!', ['value_as_number']),
    ('source_bound', 'bound', ['value_source_value']),
    ('operator_concept_id', 'id', ['operator_concept_id']),
    ('value_concept_id', 'id', ['value_as_concept_id']),
    ('value_text', 'text', ['value_source_value']),
    ('unit_concept_id', 'id', ['unit_concept_id']),
    ('unit_text', 'text', ['unit_source_value']),
    ('source_name', 'text', ['measurement_source_value']),
], required=true) }}
