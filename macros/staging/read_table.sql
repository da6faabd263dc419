{#- The OMOP table `table` as typed columns. Each of `columns` is (name, logical type, source columns). The types are
      id, text, date   one column, from the first source column that exists
      number           also produces <name>_operator, for values such as <0.01
      bound            like number, but null unless the text starts with such an operator
      timestamp        the columns of stage_timestamp, from a datetime column or else a date column
    A type that ends in ! marks a required column. Every row also has `parse_error` and `parse_error_file`, for a value
    that failed to parse, and `has_zoned_time` and `has_naive_time`. -#}
{% macro read_omop_table(table, columns, required=false) %}
    {#- This dependency ensures that the settings are validated before any source row is read. -#}
    {% do ref('wardcast_int_settings_errors') %}
    {% do source('wardcast_omop', table) %}
    {% do wardcast.declare_source_columns(table, columns, required) %}
    {% set partitions = wardcast.get_required_partitions(table) if required else wardcast.get_omop_partitions(table) %}
    {{ return(wardcast.select_typed_rows(partitions, columns)) }}
{% endmacro %}


{#- Stores the columns that a staging model reads in its config.meta, for get_declared_tables. -#}
{% macro declare_source_columns(table, columns, required) %}
    {% do config(
        meta={'reads_' ~ table: {'columns': columns | map('list') | list, 'is_required': true if required else false} }
    ) %}
{% endmacro %}


{#- The declaration of each OMOP table that is not in omop_models. -#}
{% macro get_declared_tables() %}
    {% set declarations = {} %}
    {% set omop_models = wardcast.get_site_setting('omop_models') or {} %}
    {% for table in wardcast.get_omop_tables() if execute and not omop_models.get(table) %}
        {% for node in graph.nodes.values()
            if node.package_name == 'wardcast' and 'reads_' ~ table in node.config.meta %}
            {% do declarations.update({table: node.config.meta['reads_' ~ table]}) %}
        {% endfor %}
    {% endfor %}
    {{ return(declarations) }}
{% endmacro %}


{% macro get_required_partitions(table) %}
    {% set partitions = wardcast.get_omop_partitions(table) %}
    {% if execute and not partitions and flags.WHICH in ('build', 'run') %}
        {% set source_label = var('omop_path', none) or var('omop_schema', none) or var('postgres_schema', none)
            or 'the source' %}
        {% do wardcast.raise_error(source_label ~ ' has no ' ~ table ~ ' table.') %}
    {% endif %}
    {{ return(partitions) }}
{% endmacro %}


{% macro validate_required_tables() %}
    {% for table in ['person', 'visit_occurrence', 'measurement'] if not var('omop_models', {}).get(table) %}
        {% do wardcast.get_required_partitions(table) %}
    {% endfor %}
{% endmacro %}
