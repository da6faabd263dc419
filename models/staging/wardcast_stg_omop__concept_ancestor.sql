-- The vocabulary's hierarchy, for concept sets with descendants.
{{ config(post_hook="{{ wardcast.validate_source_rows(this) }}") }}

{{ wardcast.read_omop_table('concept_ancestor', [
    ('ancestor_concept_id', 'id!', ['ancestor_concept_id']),
    ('descendant_concept_id', 'id!', ['descendant_concept_id']),
]) }}
