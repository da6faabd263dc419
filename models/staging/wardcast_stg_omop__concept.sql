-- Concept names, for the audit.
{{ config(
    materialized='wardcast_source_rows', post_hook="{{ wardcast.validate_source_rows(this, allows_invalid_rows=true) }}"
) }}

{{ wardcast.read_omop_table('concept', [
    ('concept_id', 'id!', ['concept_id']),
    ('name', 'text!', ['concept_name']),
]) }}
