{#- The tables that a Spark build writes as Parquet, and that the following DuckDB build loads before it fits
    models. -#}
{% macro get_handover_tables() %}
    {{ return(wardcast.list_result_tables('is_built_on_spark') + [
        'int_extract', 'int_episodes', 'int_episode_windows', 'int_value_windows',
        'int_value_aggregates', 'int_event_aggregates', 'int_context_features',
        'int_study_references', 'int_study_variables', 'int_variable_concepts', 'int_variable_sources',
    ]) }}
{% endmacro %}


{% macro get_handover_directory(name) %}
    {{ return(wardcast.get_site_setting('handover_path').rstrip('/') ~ '/wardcast_' ~ name) }}
{% endmacro %}


{#- A digest of the settings and code that episodes and features depend on. It must be equal in both builds. -#}
{% macro get_handover_fingerprint() %}
    {% set inputs = {'studies': [], 'dictionary': wardcast.get_dictionary(), 'code': wardcast.get_project_fingerprint('wardcast_features')} %}
    {% for study in wardcast.get_studies_and_grid_points() %}
        {% do inputs.studies.append(dict(wardcast.get_sql_settings(study), use_model=none)) %}
    {% endfor %}
    {% for name in wardcast.get_site_spec() if name != 'handover_path' %}
        {% do inputs.update({name: wardcast.get_site_setting(name)}) %}
    {% endfor %}
    {{ return(local_md5(tojson(inputs, sort_keys=true))) }}
{% endmacro %}


{#- The `contents` table is emptied first and written last, so that an interrupted handover is detected as
    incomplete. -#}
{% macro write_handover(contents) %}
    {% if execute %}
        {% do wardcast.write_parquet('contents', 'select * from ' ~ contents ~ ' where false') %}
        {% for name, relation in run_query('select name, relation from ' ~ contents) %}
            {% set columns = [] %}
            {% for column, sql_type in wardcast.get_column_types(relation) %}
                {% set column = wardcast.quote_identifier(column) %}
                {% do columns.append(
                    'cast(' ~ column ~ ' as timestamp_ntz) as ' ~ column if 'ZONE' in sql_type else column
                ) %}
            {% endfor %}
            {% do wardcast.write_parquet(name, 'select ' ~ columns | join(', ') ~ ' from ' ~ relation) %}
        {% endfor %}
        {% do wardcast.write_parquet('contents', 'select * from ' ~ contents) %}
    {% endif %}
{% endmacro %}


{% macro write_parquet(name, query) %}
    {% do run_query('insert overwrite directory ' ~ wardcast.quote_literal(wardcast.get_handover_directory(name))
        ~ ' using parquet ' ~ query) %}
{% endmacro %}


{#- Validates the whole handover, then loads its tables in one transaction. -#}
{% macro read_handover() %}
    {% for node_id in selected_resources
        if node_id.startswith('model.wardcast.') and 'wardcast_fit' not in graph.nodes[node_id].tags %}
        {% do wardcast.raise_error('handover_path is set, so Spark builds the episodes and features. '
            ~ 'Run dbt build --target spark, and then dbt build --select tag:wardcast_fit.') %}
    {% endfor %}
    {% set handover_label = 'the handover in "' ~ wardcast.get_site_setting('handover_path') ~ '"' %}
    {% set scans = {} %}
    {% for name in ['contents'] + wardcast.get_handover_tables() %}
        {% set pattern = wardcast.escape_glob(wardcast.get_handover_directory(name)) ~ '/*.parquet' %}
        {% if not wardcast.glob_files(pattern) %}
            {% do wardcast.raise_error(
                handover_label ~ ' lacks wardcast_' ~ name ~ '. Build on Spark first, and copy the whole directory.'
            ) %}
        {% endif %}
        {% do scans.update({
            name: 'read_parquet(' ~ wardcast.quote_literal(pattern) ~ ', hive_partitioning = false)'
        }) %}
    {% endfor %}

    {% set contents = run_query("select name, row_count, 'x' || fingerprint from " ~ scans.contents) %}
    {% if not contents %}
        {% do wardcast.raise_error(handover_label ~ ' is incomplete. Build on Spark again.') %}
    {% elif contents.columns[2].values_distinct() | list != ['x' ~ wardcast.get_handover_fingerprint()] %}
        {% do wardcast.raise_error(
            handover_label ~ ' was made with other settings, or another version of wardcast. Build on Spark again.'
        ) %}
    {% endif %}
    {% set statements = [] %}
    {% for name, row_count, _ in contents %}
        {% if run_query('select count(*) from ' ~ scans[name])[0][0] != row_count %}
            {% do wardcast.raise_error(
                handover_label ~ ' has missing or extra files in wardcast_' ~ name
                ~ '. Copy it again, to an empty directory.'
            ) %}
        {% endif %}
        {% set node = graph.nodes['model.wardcast.wardcast_' ~ name] %}
        {% set relation = api.Relation.create(node.database, node.schema, node.alias) %}
        {% do statements.append('create schema if not exists ' ~ relation.without_identifier()) %}
        {% do statements.append('create or replace table ' ~ relation ~ ' as from ' ~ scans[name]) %}
        {% set record = wardcast.make_lineage_record(wardcast.hash_rows(scans[name])) %}
        {% do statements.append(wardcast.get_lineage_comment(relation, false, record)) %}
    {% endfor %}
    {% do run_query((['begin'] + statements + ['commit']) | join(';\n')) %}
{% endmacro %}
