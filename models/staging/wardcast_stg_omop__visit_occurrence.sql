-- Visits. CDM 5.4 renamed the discharge column.
{{ config(post_hook="{{ wardcast.validate_source_rows(this) }}") }}

{{ wardcast.read_omop_table('visit_occurrence', [
    ('row_id', 'id!', ['visit_occurrence_id']),
    ('person_id', 'id!', ['person_id']),
    ('concept_id', 'id!', ['visit_concept_id']),
    ('type_concept_id', 'id', ['visit_type_concept_id']),
    ('started', 'timestamp!', ['visit_start_datetime', 'visit_start_date']),
    ('ended', 'timestamp!', ['visit_end_datetime', 'visit_end_date']),
    ('care_site_id', 'id', ['care_site_id']),
    ('admitted_from_concept_id', 'id', ['admitted_from_concept_id', 'admitting_source_concept_id']),
    ('discharged_to_concept_id', 'id', ['discharged_to_concept_id', 'discharge_to_concept_id']),
], required=true) }}
