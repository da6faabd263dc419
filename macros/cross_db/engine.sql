{% macro is_on_duckdb() %}
    {{ return(target.type == 'duckdb') }}
{% endmacro %}


{#- A SQL expression that fails the query with `message`, an expression, for any row that evaluates it. -#}
{% macro raise_sql_error(message) -%}
    {{ 'error' if wardcast.is_on_duckdb() else 'raise_error' }}({{ message }})
{%- endmacro %}
