{% macro validate_spark_config() %}
    {% for name in ['omop_path', 'postgres_schema', 'date_format'] if wardcast.get_site_setting(name) is not none %}
        {% do wardcast.raise_error(
            name ~ ' is not supported on Spark, which reads typed tables from omop_schema or omop_models. '
            ~ 'Received: "' ~ wardcast.get_site_setting(name) ~ '".'
        ) %}
    {% endfor %}
    {% if not (wardcast.get_site_setting('handover_path') and (
        wardcast.get_site_setting('omop_schema') or wardcast.get_site_setting('omop_models')
    )) %}
        {% do wardcast.raise_error('a build on Spark needs omop_schema or omop_models, and handover_path.') %}
    {% endif %}
    {% if target.method == 'session' and adapter.dispatch('load_csv_rows', 'dbt').macro.package_name == 'dbt_spark' %}
        {% do wardcast.raise_error("dbt-spark would load empty seed cells as 'None'. Add to dbt_project.yml: "
            ~ 'dispatch: [{macro_namespace: dbt, search_order: [wardcast, dbt]}]') %}
    {% endif %}
    {% do wardcast.validate_handover_selection() %}
    {% set session_timezone = run_query('select current_timezone()')[0][0] %}
    {% if session_timezone not in ('UTC', 'Etc/UTC', 'GMT', 'Z') %}
        {% do wardcast.raise_error(
            'spark.sql.session.timeZone, under server_side_parameters in profiles.yml, must be UTC, not '
            ~ session_timezone ~ '.'
        ) %}
    {% endif %}
{% endmacro %}


{#- Requires every ancestor of the handover to be selected. A table from a previous build may have other settings than
    those in the handover's fingerprint. -#}
{% macro validate_handover_selection() %}
    {% set required_ids = selected_resources | select('eq', 'model.wardcast.wardcast_int_handover') | list %}
    {% for node_id in required_ids %}
        {% if node_id not in selected_resources %}
            {% do wardcast.raise_error('the handover needs a whole build, but the selection excludes '
                ~ graph.nodes[node_id].name ~ '. Build without --select, or add --exclude wardcast_int_handover.') %}
        {% endif %}
        {% for parent_id in graph.nodes[node_id].depends_on.get('nodes', [])
            if parent_id.startswith('model.wardcast.') and parent_id not in required_ids %}
            {% do required_ids.append(parent_id) %}
        {% endfor %}
    {% endfor %}
{% endmacro %}
