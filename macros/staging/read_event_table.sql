{#- Reads one of the four OMOP event tables, which differ only in their column prefixes: `domain` for the concept and
    source value columns, and `time` for the date and datetime columns. -#}
{% macro read_event_table(table, domain, time) %}
    {{ return(wardcast.read_omop_table(table, [
        ('row_id', 'id!', [table ~ '_id']),
        ('person_id', 'id!', ['person_id']),
        ('visit_occurrence_id', 'id', ['visit_occurrence_id']),
        ('concept_id', 'id!', [domain ~ '_concept_id']),
        ('type_concept_id', 'id', [domain ~ '_type_concept_id']),
        ('status_concept_id', 'id', [domain ~ '_status_concept_id']),
        ('occurred', 'timestamp!', [time ~ '_datetime', time ~ '_date']),
        ('recorded', 'timestamp', ['available_datetime']),
        ('source_name', 'text', [domain ~ '_source_value']),
    ])) }}
{% endmacro %}
