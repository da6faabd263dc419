-- Time spent in each unit during a visit.
{{ config(post_hook="{{ wardcast.validate_source_rows(this) }}") }}

{{ wardcast.read_omop_table('visit_detail', [
    ('row_id', 'id!', ['visit_detail_id']),
    ('person_id', 'id!', ['person_id']),
    ('visit_occurrence_id', 'id', ['visit_occurrence_id']),
    ('concept_id', 'id!', ['visit_detail_concept_id']),
    ('type_concept_id', 'id', ['visit_detail_type_concept_id']),
    ('started', 'timestamp!', ['visit_detail_start_datetime', 'visit_detail_start_date']),
    ('ended', 'timestamp!', ['visit_detail_end_datetime', 'visit_detail_end_date']),
    ('care_site_id', 'id', ['care_site_id']),
    ('discharged_to_concept_id', 'id', ['discharged_to_concept_id', 'discharge_to_concept_id']),
]) }}
