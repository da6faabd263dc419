{% macro get_value_tables() %}
    {{ return(['measurement', 'observation']) }}
{% endmacro %}


{% macro get_clinical_tables() %}
    {{ return(wardcast.get_value_tables() + ['procedure_occurrence', 'drug_exposure', 'device_exposure', 'condition_occurrence']) }}
{% endmacro %}


{% macro get_omop_tables() %}
    {{ return(wardcast.get_clinical_tables() + [
        'person', 'visit_occurrence', 'visit_detail', 'death', 'care_site', 'cohort', 'concept', 'concept_ancestor',
    ]) }}
{% endmacro %}


{% macro ref_staging_model(table) %}
    {{ return(ref('wardcast_stg_omop__' ~ table)) }}
{% endmacro %}
