{% macro get_settings_fingerprint() %}
    {% set settings = {'scoring_days': env_var('WARDCAST_SCORING_DAYS', '')} %}
    {% for name in wardcast.get_setting_names()
        | reject('in', wardcast.get_output_setting_names() + ['handover_path']) %}
        {% do settings.update({name: var(name, none)}) %}
    {% endfor %}
    {{ return(local_md5(settings | string)) }}
{% endmacro %}


{#- A digest of the package's models, seeds and macros. With `tag`, it covers all macros but only the nodes with that
    tag, except those that are not built on Spark. -#}
{% macro get_project_fingerprint(tag=none) %}
    {% set inputs = [] %}
    {% for node_id, node in (graph.nodes | dictsort if execute else [])
        if node.package_name == 'wardcast' and node.resource_type in ('model', 'seed')
        and (tag is none or (tag in node.tags and not node.config.meta.get('is_duckdb_only'))) %}
        {% do inputs.append(node_id ~ node.checksum.checksum) %}
    {% endfor %}
    {% for name, callable in (wardcast | dictsort if execute else []) %}
        {% do inputs.append(callable.macro.macro_sql) %}
    {% endfor %}
    {{ return(local_md5(inputs | join)) }}
{% endmacro %}
