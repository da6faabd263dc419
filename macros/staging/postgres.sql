{#- For each declared table, the names of the columns to copy and of those that hold numeric values. -#}
{% macro get_requested_tables() %}
    {% set tables = {} %}
    {% for table, declaration in wardcast.get_declared_tables().items() %}
        {% set column_names, numeric_names = [], [] %}
        {% for _, logical_type, source_names in declaration.columns %}
            {% do column_names.extend(source_names) %}
            {% do numeric_names.extend(source_names if logical_type.startswith('number') else []) %}
        {% endfor %}
        {% do tables.update({
            table: {'columns': column_names, 'numeric_columns': numeric_names, 'is_required': declaration.is_required}
        }) %}
    {% endfor %}
    {{ return(tables) }}
{% endmacro %}


{#- The relation of the local copy of `table`, in the schema of `sibling_relation`. -#}
{% macro get_postgres_copy(table, sibling_relation) %}
    {{ return(api.Relation.create(sibling_relation.database, sibling_relation.schema, 'wardcast_postgres__' ~ table)) }}
{% endmacro %}


{% macro get_postgres_partitions(table) %}
    {% set request, copy_model = ref('wardcast_int_postgres_request'), 'wardcast_int_postgres_copy' %}
    {% if not wardcast.get_model_partitions(copy_model)
        or not run_query(
            'from ' ~ ref(copy_model).render()
            ~ ' where row_count is not null and source_table = ' ~ wardcast.quote_literal(table)
        ) %}
        {{ return([]) }}
    {% endif %}
    {{ return(wardcast.get_relation_partitions(
        wardcast.get_postgres_copy(table, request) | string, wardcast.get_site_setting('postgres_schema') ~ '.' ~ table
    )) }}
{% endmacro %}
