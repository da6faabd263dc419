{% macro raise_error(message) %}
    {% do exceptions.raise_compiler_error('wardcast: ' ~ message) %}
{% endmacro %}


{#- A setting's value as text for an error message, truncated to 200 characters. -#}
{% macro format_value(value) %}
    {{ return(value | string | truncate(200)) }}
{% endmacro %}


{#- A post-hook that raises one error with every non-null `validation_error` of `relation`. -#}
{% macro raise_listed_errors(relation) %}
    {% if execute %}
        {% set messages = run_query(
            'select distinct validation_error from ' ~ relation ~ ' where validation_error is not null order by 1'
        ).columns[0].values() %}
        {% if messages %}
            {% do wardcast.raise_error(messages | join(' ')) %}
        {% endif %}
    {% endif %}
{% endmacro %}
