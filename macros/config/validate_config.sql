{#- The on-run-start hook. It runs before any model, so a build with invalid settings modifies no table. -#}
{% macro validate_config() %}
    {% if execute and flags.WHICH in ('build', 'run', 'seed') %}
        {% do wardcast.validate_var_names() %}
        {% do wardcast.validate_scoring_selection() %}
        {% do wardcast.validate_spark_config() if not wardcast.is_on_duckdb() %}
        {% for name in wardcast.get_site_spec() %}
            {% do wardcast.get_site_setting(name) %}
        {% endfor %}
        {% if wardcast.read_stored_metadata() %}
            {% do wardcast.get_studies() %}
            {% do wardcast.get_dictionary() %}
        {% endif %}
        {% set timezone = wardcast.get_site_setting('source_timezone') %}
        {% if timezone is not none and timezone not in modules.pytz.all_timezones %}
            {% do wardcast.raise_error('source_timezone "' ~ timezone ~ '" is not a zone name such as Europe/Paris.') %}
        {% endif %}
        {% if wardcast.is_demo() %}
            {% do wardcast.validate_demo_target() %}
            {% do log('SYNTHETIC DATA: no source is set, so this builds the demo hospital.', info=true) %}
        {% elif wardcast.get_site_setting('handover_path') and wardcast.is_on_duckdb() %}
            {% do wardcast.read_handover() %}
        {% elif wardcast.get_site_setting('postgres_schema') is not none %}
            {% for name in ['omop_path', 'omop_schema'] if wardcast.get_site_setting(name) is not none %}
                {% do wardcast.raise_error(
                    'postgres_schema and ' ~ name ~ ' each name a source. Remove either postgres_schema ('
                    ~ wardcast.get_site_setting('postgres_schema') ~ ') or '
                    ~ name ~ ' (' ~ wardcast.get_site_setting(name) ~ ').'
                ) %}
            {% endfor %}
        {% elif wardcast.get_site_setting('omop_path') is none %}
            {% do wardcast.validate_required_tables() %}
        {% elif not wardcast.is_manifest_selected() %}
            {% do wardcast.validate_omop_path() %}
        {% endif %}
    {% elif execute and flags.WHICH in ('test', 'show', 'retry') and wardcast.is_database_path() %}
        {#- Staging views over a DuckDB file require that file to be attached. -#}
        {% do wardcast.attach_source_database() %}
    {% endif %}
{% endmacro %}


{#- Validates omop_path in a build that does not select the file manifest, which otherwise validates it in full. -#}
{% macro validate_omop_path() %}
    {% set path = wardcast.get_site_setting('omop_path') %}
    {% set pattern = wardcast.escape_glob(path) %}
    {% if wardcast.is_database_path() and wardcast.glob_files(pattern) %}
        {% do wardcast.validate_required_tables() %}
    {% elif wardcast.is_database_path() or not wardcast.glob_files(pattern ~ '/**') %}
        {% do wardcast.raise_error(
            'omop_path does not exist, or is neither a DuckDB file nor a directory with files. '
            ~ 'Received: "' ~ path ~ '".'
        ) %}
    {% endif %}
{% endmacro %}


{#- Prevents a demo build from overwriting the results of real data. -#}
{% macro validate_demo_target() %}
    {% set node = graph.nodes['model.wardcast.wardcast_studies'] %}
    {% set relation = adapter.get_relation(node.database, node.schema, node.alias) %}
    {% if relation and run_query('from ' ~ relation ~ ' where not is_synthetic') %}
        {% do wardcast.raise_error(
            target.path ~ ' holds results from real data, and this build has no source setting. Pass your settings, '
            ~ 'or set WARDCAST_DB to another file to build the demo, which does not overwrite your reports.'
        ) %}
    {% endif %}
{% endmacro %}
