{#- The Spark implementations of the macros that read the catalog, model files and seeds. -#}

{% macro spark__list_tables(database, schema) %}
    {% set namespace = [database, schema] | select | map('replace', '`', '``') | join('`.`') %}
    {% set tables = {} %}
    {% for _, table, is_temporary in run_query('show tables in `' ~ namespace ~ '`') if not is_temporary %}
        {% do tables.update({table: '`' ~ namespace ~ '`.' ~ wardcast.quote_identifier(table)}) %}
    {% endfor %}
    {{ return(tables) }}
{% endmacro %}


{#- Returns DuckDB type names, because the macros in staging/read_values.sql branch on those. -#}
{% macro spark__get_column_types(from_sql) %}
    {% set duckdb_types = {
        'int': 'INTEGER', 'string': 'VARCHAR', 'char': 'VARCHAR', 'varchar': 'VARCHAR', 'void': 'VARCHAR',
        'timestamp': 'TIMESTAMP WITH TIME ZONE', 'timestamp_ntz': 'TIMESTAMP',
    } %}
    {% set column_types = [] %}
    {% for column in run_query('describe query select * from ' ~ from_sql) %}
        {% do column_types.append(
            (column[0], duckdb_types.get(modules.re.match('\\w+', column[1])[0], column[1] | upper))
        ) %}
    {% endfor %}
    {{ return(column_types) }}
{% endmacro %}


{% macro spark__read_model_files(directory, file_names) %}
    {{ return(run_query(
        "select element_at(split(path, '/'), -1), 'x' || sha2(content, 256), "
        ~ "'x' || if(path like '%/model.json' or path like '%/checksums.txt', cast(content as string), '') "
        ~ 'from binaryFile.' ~ wardcast.quote_identifier(directory)
    )) }}
{% endmacro %}


{#- dbt-spark's session method writes an empty cell as 'None', and does not escape quotes. -#}
{% macro spark__load_csv_rows(model, agate_table) %}
    {% set types, rows = {}, [] %}
    {% for name in agate_table.column_names %}
        {% do types.update({
            name: model.config.column_types.get(name) or adapter.convert_type(agate_table, loop.index0)
        }) %}
    {% endfor %}
    {% for row in agate_table.rows %}
        {% do rows.append(row.dict()) %}
    {% endfor %}
    {% set sql = 'insert into ' ~ this.render() ~ ' ' ~ wardcast.select_literal_rows(rows, types) %}
    {% do adapter.add_query(sql, abridge_sql_log=true) %}
    {{ return(sql) }}
{% endmacro %}
