{% macro glob_files(pattern) %}
    {{ return(run_query(
        'select file from glob(' ~ wardcast.quote_literal(pattern) ~ ') order by file'
    ).columns[0].values() | list) }}
{% endmacro %}


{% macro escape_glob(path) %}
    {{ return(modules.re.sub('([*?\\[])', '[\\1]', path)) }}
{% endmacro %}
