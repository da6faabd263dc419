{% macro get_setting_names() %}
    {{ return(wardcast.get_site_spec() | list + wardcast.get_output_setting_names() + ['studies', 'demo']) }}
{% endmacro %}


{#- Every var of the project or the command line, as (name, value, is_wardcast_var). The flag is true if the var is
    scoped to wardcast, or if the root project is wardcast or its starter project. -#}
{% macro list_vars() %}
    {% set project = wardcast.load_project_file('dbt_project.yml') %}
    {% set vars_file = wardcast.load_project_file('vars.yml') %}
    {% set file_vars = vars_file.get('vars') or project.get('vars') or {} %}
    {% set is_wardcast_project = project.get('name') in ('wardcast', 'wardcast_study') %}
    {% do wardcast.validate_vars_nesting(wardcast.get_setting_names(), vars_file, file_vars, is_wardcast_project) %}
    {% set scoped_vars, entries = file_vars.get('wardcast') or {}, [] %}
    {% for name, value in dict(dict(file_vars, **scoped_vars), **invocation_args_dict.get('vars', {})).items() %}
        {% do entries.append((name, value, name in scoped_vars or is_wardcast_project)) %}
    {% endfor %}
    {{ return(entries) }}
{% endmacro %}


{#- Parses the YAML file `file_name` in the project directory. Returns an empty mapping if it does not exist, and on
    Spark, which cannot read local files. The DuckDB build that follows a Spark build validates them. -#}
{% macro load_project_file(file_name) %}
    {% set pattern = wardcast.escape_glob(invocation_args_dict.project_dir ~ '/' ~ file_name) %}
    {% set rows = run_query('select content from read_text(' ~ wardcast.quote_literal(pattern) ~ ')')
        if wardcast.is_on_duckdb() else [] %}
    {{ return((fromyaml(rows[0][0]) if rows else none) or {}) }}
{% endmacro %}


{#- dbt ignores settings at the wrong level of nesting, and the build would then use the defaults or the demo. -#}
{% macro validate_vars_nesting(setting_names, vars_file, file_vars, is_wardcast_project) %}
    {% for name in vars_file
        if name in setting_names + ['wardcast'] or (is_wardcast_project and 'vars' not in vars_file) %}
        {% do wardcast.raise_error(
            'vars.yml has "' ~ name ~ '" at its top level, where dbt ignores it. Indent it under "vars:".'
        ) %}
    {% endfor %}
    {% set cli_vars = invocation_args_dict.get('vars', {}) %}
    {% for origin, key, value in [
        ('--vars or the settings file', 'vars', cli_vars.get('vars')),
        ('--vars or the settings file', 'wardcast', cli_vars.get('wardcast')),
        ("the project's vars", 'vars', file_vars.get('vars')),
    ] if value is mapping %}
        {% do wardcast.raise_error('the settings in ' ~ origin ~ ' are wrapped in "' ~ key ~ ':", '
            ~ 'where dbt ignores them. Remove that key, and unindent ' ~ value | join(', ') ~ '.') %}
    {% endfor %}
{% endmacro %}


{#- Rejects empty, misplaced and misspelled settings. An unknown var may belong to a user-defined model, so it is an
    error only if its name is similar to a setting's. -#}
{% macro validate_var_names() %}
    {% set setting_names = wardcast.get_setting_names() %}
    {% for name, value, is_wardcast_var in wardcast.list_vars() %}
        {% if name in wardcast.get_source_setting_names() and not value %}
            {% do wardcast.raise_error(
                name ~ ' is empty. Set a value, or remove it to build the demo. '
                ~ 'Received: ' ~ wardcast.format_value(value | pprint) ~ '.'
            ) %}
        {% elif name in wardcast.get_study_spec()['keys'] and is_wardcast_var %}
            {% do wardcast.raise_error(name ~ ' is a setting of a study. Move it under studies.<name>.') %}
        {% elif name not in setting_names and is_wardcast_var and name.lower().startswith(('postgres', 'pg')) %}
            {% do wardcast.raise_error('there is no setting "' ~ name ~ '". Set postgres_schema, and '
                ~ 'give the server and credentials in the environment, as PGHOST, PGUSER and so on.') %}
        {% elif name not in setting_names %}
            {% for row in run_query(
                'select name from (select ' ~ wardcast.unnest_list(wardcast.quote_literal(setting_names | join('|')))
                ~ ' as name) as settings where '
                ~ ('damerau_' if wardcast.is_on_duckdb() else '') ~ 'levenshtein(name, lower('
                ~ wardcast.quote_literal(name) ~ ')) '
                ~ '<= least(3, length(name) / 2 - 1) '
                ~ "or (name = 'studies' and " ~ wardcast.quote_literal(is_wardcast_var and name | lower == 'study') ~ ') '
                ~ "or (name = 'omop_path' and " ~ wardcast.quote_literal(name) ~ " ilike 'omop%') "
                ~ "or (name = 'source_timezone' and " ~ wardcast.quote_literal(name) ~ " ilike '%time%zone')"
            ) %}
                {% do wardcast.raise_error('there is no setting "' ~ name ~ '". Did you mean ' ~ row[0] ~ '?') %}
            {% endfor %}
        {% endif %}
    {% endfor %}
{% endmacro %}
