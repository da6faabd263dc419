{#- The partitions of the OMOP table `table`. Each is a mapping of
      from      SQL for a from clause
      file      SQL for the name of a row's file
      label     the partition's name, for error messages
      columns   lower-case name -> (SQL name, type), or none for a duplicate name
    A partition that is read from files also has the keys of to_file_partition. -#}
{% macro get_omop_partitions(table) %}
    {% set path = wardcast.get_site_setting('omop_path') %}
    {% set schema = wardcast.get_site_setting('omop_schema') %}
    {% set model = (wardcast.get_site_setting('omop_models') or {}).get(table) %}
    {% if model %}
        {{ return(wardcast.get_model_partitions(model)) }}
    {% elif wardcast.is_demo() %}
        {% set demo_tables = [
            'person', 'care_site', 'visit_occurrence', 'visit_detail', 'death', 'measurement',
            'procedure_occurrence', 'drug_exposure', 'condition_occurrence',
        ] %}
        {{ return(wardcast.get_model_partitions('wardcast_demo_' ~ table) if table in demo_tables else []) }}
    {% elif wardcast.get_site_setting('postgres_schema') is not none %}
        {{ return(wardcast.get_postgres_partitions(table)) }}
    {% elif (path is none and schema is none)
        or (wardcast.get_site_setting('handover_path') and wardcast.is_on_duckdb()) %}
        {{ return([]) }}
    {% elif path is not none and not wardcast.is_database_path() %}
        {{ return(wardcast.get_file_partitions(table, is_supplied=false)) }}
    {% elif not execute %}
        {{ return([]) }}
    {% elif path is none %}
        {% set schema_path = schema.split('.', 1) %}
        {{ return(wardcast.get_schema_partitions(
            schema_path[0] if schema_path | length == 2 else none, schema_path[-1], table
        )) }}
    {% endif %}
    {% do wardcast.attach_source_database() %}
    {{ return(wardcast.get_schema_partitions('wardcast_source', schema or 'main', table)) }}
{% endmacro %}


{#- Whether the settings identify omop_path as a DuckDB file. The file manifest verifies the file type. -#}
{% macro is_database_path() %}
    {% set path = wardcast.get_site_setting('omop_path') %}
    {{ return(
        path is not none and (
            wardcast.get_site_setting('omop_schema') is not none or path.lower().endswith(('.duckdb', '.ddb', '.db'))
        )
    ) }}
{% endmacro %}


{#- Without `type duckdb`, DuckDB would download an extension to open a SQLite file. -#}
{% macro attach_source_database() %}
    {% do run_query(
        'attach if not exists ' ~ wardcast.quote_literal(wardcast.get_site_setting('omop_path'))
        ~ ' as wardcast_source (type duckdb, read_only)'
    ) %}
{% endmacro %}


{#- The partitions of a table that a study supplies. `table` is a mapping with a `path` or a `model`. -#}
{% macro get_supplied_partitions(table) %}
    {{ return(
        wardcast.get_model_partitions(table.model) if table.model
        else wardcast.get_file_partitions(table.path, is_supplied=true)
    ) }}
{% endmacro %}


{% macro get_model_partitions(name) %}
    {% set relation = ref(name) %}
    {% if execute and not relation.is_cte and load_relation(relation) %}
        {{ return(wardcast.get_relation_partitions(relation, name)) }}
    {% elif execute and flags.WHICH in ('build', 'run') %}
        {% do wardcast.raise_error('model ' ~ name ~ ' must first be built, as a table or a view.') %}
    {% endif %}
    {{ return([]) }}
{% endmacro %}


{% macro get_schema_partitions(database, schema, table) %}
    {% set tables = adapter.dispatch('list_tables', 'wardcast')(database, schema) %}
    {% if not tables %}
        {% do wardcast.raise_error('omop_schema is invalid: the source has no tables in schema "' ~ schema ~ '".') %}
    {% endif %}
    {% for name, from_sql in tables.items() if name | lower == table %}
        {{ return(wardcast.get_relation_partitions(from_sql, schema ~ '.' ~ name)) }}
    {% endfor %}
    {{ return([]) }}
{% endmacro %}


{#- A schema's tables, as name -> SQL for a from clause. -#}
{% macro default__list_tables(database, schema) %}
    {% set database, tables = database or target.database, {} %}
    {% for (name,) in run_query(
        'select table_name from information_schema.tables where lower(table_catalog) = '
        ~ wardcast.quote_literal(database | lower)
        ~ ' and lower(table_schema) = ' ~ wardcast.quote_literal(schema | lower)
    ) %}
        {% do tables.update({
            name: wardcast.quote_identifier(database) ~ '.' ~ wardcast.quote_identifier(schema) ~ '.'
            ~ wardcast.quote_identifier(name)
        }) %}
    {% endfor %}
    {{ return(tables) }}
{% endmacro %}


{% macro get_relation_partitions(from_sql, label) %}
    {% set columns = {} %}
    {% for name, sql_type in wardcast.get_column_types(from_sql) %}
        {% do columns.update({name | lower: (wardcast.quote_identifier(name), sql_type)}) %}
    {% endfor %}
    {{ return([{'from': from_sql, 'file': wardcast.quote_literal(label), 'label': label, 'columns': columns}]) }}
{% endmacro %}


{% macro get_column_types(from_sql) %}
    {{ return(adapter.dispatch('get_column_types', 'wardcast')(from_sql)) }}
{% endmacro %}


{% macro default__get_column_types(from_sql) %}
    {{ return(run_query('select column_name, column_type from (describe select * from ' ~ from_sql ~ ')')) }}
{% endmacro %}
