{#- The input of wardcast_int_file_manifest, as JSON. wardcast.sources.request parses it. -#}
{% macro get_file_request() %}
    {% set omop_path = none if wardcast.get_site_setting('handover_path') else wardcast.get_site_setting('omop_path') %}
    {{ return(tojson({
        'omop_path': omop_path,
        'is_database': wardcast.is_database_path(),
        'omop_tables': wardcast.get_declared_tables() if omop_path else {},
        'supplied_files': wardcast.get_supplied_files() if execute else {},
        'encoding': wardcast.get_site_setting('source_encoding') | lower,
        'date_format': wardcast.get_site_setting('date_format'),
        'project_directory': invocation_args_dict.project_dir,
        'setting_names': wardcast.get_setting_names(),
    }, sort_keys=true)) }}
{% endmacro %}


{#- Makes a result table that reads no source table depend on the manifest, so that a build with an invalid omop_path
    does not modify it. -#}
{% macro depend_on_file_manifest() %}
    {% do ref('wardcast_int_file_manifest') if wardcast.is_on_duckdb() %}
{% endmacro %}


{#- The manifest's post-hook. An error in a supplied file is raised later, by the model that reads the file. -#}
{% macro validate_file_manifest(manifest) %}
    {% if execute %}
        {% do wardcast.raise_listed_errors(
            '(select error as validation_error from ' ~ manifest ~ ' where source_table is null)'
        ) %}
        {% do wardcast.validate_required_tables()
            if wardcast.is_database_path() and not wardcast.get_site_setting('handover_path') %}
    {% endif %}
{% endmacro %}


{% macro is_manifest_selected() %}
    {{ return('model.wardcast.wardcast_int_file_manifest' in selected_resources) }}
{% endmacro %}


{#- The partitions of an OMOP table, or of the supplied file whose path is `source_table`. -#}
{% macro get_file_partitions(source_table, is_supplied) %}
    {#- Spark has no manifest, and validate_spark_config rejects omop_path. -#}
    {% set manifest = ref('wardcast_int_file_manifest') if wardcast.is_on_duckdb() else none %}
    {% if not execute or manifest is none %}
        {{ return([]) }}
    {% endif %}

    {% set is_building = flags.WHICH in ('build', 'run', 'retry') %}
    {% set entries = [] %}
    {% set rows = run_query(
        'select to_json(entry)::varchar from ' ~ manifest.render() ~ ' as entry where source_table = '
        ~ wardcast.quote_literal(source_table) ~ ' and is_supplied = ' ~ wardcast.quote_literal(is_supplied)
        ~ ' order by files'
    ) if load_relation(manifest) else [] %}
    {% for (entry,) in rows %}
        {% do entries.append(fromjson(entry)) %}
    {% endfor %}

    {% if not (is_building and wardcast.is_manifest_selected())
        and not wardcast.is_manifest_current(manifest, entries) %}
        {% do wardcast.raise_error('the settings or the files of ' ~ source_table
            ~ ' have changed since the file manifest was built. '
            ~ 'Run dbt build with no --select, or with +wardcast_int_file_manifest in it.') if is_building %}
        {{ return([]) }}
    {% endif %}

    {% set partitions = [] %}
    {% for entry in entries %}
        {% do wardcast.raise_error(entry.error) if entry.error and is_building %}
        {% do partitions.append(wardcast.to_file_partition(entry)) if not entry.error %}
    {% endfor %}
    {{ return(partitions) }}
{% endmacro %}


{#- CSV columns are read by position, so a stale manifest could read the wrong column. -#}
{% macro is_manifest_current(manifest, entries) %}
    {% if not load_relation(manifest) or not run_query(
        'select 1 from ' ~ manifest.render() ~ " where request_digest = '"
        ~ local_md5(wardcast.get_file_request()) ~ "'"
        ~ ' group by all having count(error) filter (source_table is null) = 0 and count(*) > 0'
    ) %}
        {{ return(false) }}
    {% endif %}
    {% for entry in entries if entry.files %}
        {% set patterns = [] %}
        {% for file in entry.files %}
            {% do patterns.append(wardcast.quote_literal(wardcast.escape_glob(file))) %}
        {% endfor %}
        {% if not run_query(
            'select 1 from read_blob([' ~ patterns | join(', ') ~ ']) having sum(size) = ' ~ entry.byte_count
            ~ ' and floor(max(epoch(last_modified))) = ' ~ entry.modified_epoch
        ) %}
            {{ return(false) }}
        {% endif %}
    {% endfor %}
    {{ return(true) }}
{% endmacro %}


{#- The manifest row `entry` as a partition. In addition to the keys that get_omop_partitions lists, it has
      formats                   lower-case name -> the column's sql_name, is_free_text, decimal_mark and date_formats
      delimiter, column_count   none for Parquet -#}
{% macro to_file_partition(entry) %}
    {% set columns, formats = {}, {} %}
    {% for column in entry.columns %}
        {% do columns.update({column.name: none if column.name in columns else (column.sql_name, column.sql_type)}) %}
        {% do formats.update({column.name: column}) %}
    {% endfor %}
    {{ return({
        'from': entry.scan_sql,
        'file': 'filename',
        'label': entry.files[0],
        'columns': columns,
        'formats': formats,
        'delimiter': entry.delimiter,
        'column_count': entry.column_count,
    }) }}
{% endmacro %}
