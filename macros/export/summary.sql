{#- The on-run-end hook. It prints the lines of each summary model that this invocation built. -#}
{% macro print_summary(results) %}
    {% for result in results if execute and result.status == 'success'
        and result.node.unique_id in (
            'model.wardcast.wardcast_int_build_summary', 'model.wardcast.wardcast_int_scoring_summary'
        ) %}
        {% for (line,) in run_query('select line from ' ~ result.node.relation_name ~ ' order by study, position, line') %}
            {% do log(line, info=true) %}
        {% endfor %}
        {% do log('', info=true) %}
    {% endfor %}
{% endmacro %}
