{#- Each relation's comment ends with a JSON record of what it was built from:
      settings      a digest of the vars
      inputs        the `fingerprint` of each parent model
      fingerprint   a digest of the settings and the rows, or of the settings and `inputs` if the rows are not hashed
      row_hash      the hash of the rows, or null
      build_key     a digest of the query and of its parents' rows, or null if an input can change undetected
    `wardcast_int_lineage` compares the first three. Materialization wardcast_table compares `build_key`. -#}

{#- A query of each table and view in the database, with the lineage JSON from the last line of its comment. -#}
{% macro select_lineage_records() -%}
    select
        schema_name || '.' || table_name as relation_name,
        try_cast(regexp_extract(comment, 'wardcast lineage: (.*)$', 1) as json) as record
    from (
        select database_name, schema_name, table_name, comment from duckdb_tables()
        union all
        select database_name, schema_name, view_name, comment from duckdb_views()
    ) as relations
    where database_name = current_database()
{%- endmacro %}


{#- The names of the relations that `node` reads, among the package's nodes of `resource_type`. -#}
{% macro list_parent_relations(node, resource_type='model') %}
    {% set names = [] %}
    {% for node_id in node.depends_on.get('nodes', []) | unique | sort
        if node_id.startswith(resource_type ~ '.wardcast.') and not node_id.endswith('.wardcast_int_lineage') %}
        {% do names.append(graph.nodes[node_id].schema ~ '.' ~ graph.nodes[node_id].alias) %}
    {% endfor %}
    {{ return(names) }}
{% endmacro %}


{#- `names` as a SQL list of text. -#}
{% macro quote_list(names) -%}
    cast([{% for name in names %}{{ wardcast.quote_literal(name) }}{{ ', ' if not loop.last }}{% endfor %}] as varchar[])
{%- endmacro %}


{#- Whether the current model reads rows whose changes no lineage record tracks: a user-defined model, a deferred
    relation, or a source in a database. The file manifest tracks files, and the demo is built by the package. -#}
{% macro has_untracked_input() %}
    {% set is_source_tracked = wardcast.is_demo() or (var('omop_path', none) and not wardcast.is_database_path()) %}
    {% for node_id in model.depends_on.get('nodes', [])
        if node_id.split('.')[1] != 'wardcast' or (node_id.startswith('source.') and not is_source_tracked) %}
        {{ return(true) }}
    {% endfor %}
    {{ return(invocation_args_dict.get('defer', false)) }}
{% endmacro %}


{#- The `inputs` and `build_key` of the current model, and its `previous` record. -#}
{% macro read_lineage_state() %}
    {% set own_name, parent_names = this.schema ~ '.' ~ this.identifier, wardcast.list_parent_relations(model) %}
    {% set seed_names = wardcast.list_parent_relations(model, 'seed') %}
    {% set query %}
        select version(), cast(coalesce(json_group_object(relation_name, record), '{}') as varchar)
        from ({{ wardcast.select_lineage_records() }}) as records
        where list_contains({{ wardcast.quote_list([own_name] + parent_names + seed_names) }}, relation_name)
    {% endset %}
    {% set engine_version, records_json = run_query(query)[0] %}
    {% set records, inputs, content_keys = fromjson(records_json), {}, [] %}
    {% for name in parent_names + seed_names %}
        {% set record = records.get(name) or {} %}
        {% do inputs.update({name: record.get('fingerprint')} if name in parent_names else {}) %}
        {% do content_keys.append(record.get('row_hash') or record.get('build_key')) %}
    {% endfor %}
    {% set is_tracked = model.language == 'sql' and none not in content_keys and not wardcast.has_untracked_input() %}
    {{ return({
        'inputs': inputs,
        'build_key': local_md5(tojson([engine_version, model.compiled_code, content_keys])) if is_tracked else none,
        'previous': records.get(own_name) or {},
    }) }}
{% endmacro %}


{#- The post-hook of every model and seed. The settings, the handover tables and those downstream are fingerprinted by
    their rows, so a rebuild with equal rows does not affect their dependants. The other tables are too large to scan
    again, and `reports` holds only paths. -#}
{% macro record_lineage() %}
    {% if execute and wardcast.is_on_duckdb() %}
        {% set state = model.get('lineage_state') or wardcast.read_lineage_state() %}
        {% set is_view = state.get('relation_type', model.config.materialized) == 'view' %}
        {% set is_hashed = not is_view and model.name != 'wardcast_reports'
            and (
                'wardcast_fit' in model.tags or model.fqn[1] in ('config', 'dictionary')
                or model.name.removeprefix('wardcast_') in wardcast.get_handover_tables()
            ) %}
        {% set row_hash = state.previous.row_hash if state.is_reused else wardcast.hash_rows(this) if is_hashed else none %}
        {% set record = wardcast.make_lineage_record(row_hash, state.inputs, state.build_key) %}
        {% set description = model.description if config.persist_relation_docs() else '' %}
        {% if not state.is_reused or record != state.previous or config.persist_relation_docs() %}
            {{ return(wardcast.get_lineage_comment(this, is_view, record, description)) }}
        {% endif %}
    {% endif %}
{% endmacro %}


{#- A digest of the columns and rows of `relation` that does not depend on the order of the rows. -#}
{% macro hash_rows(relation) %}
    {% set query %}
        select concat(
            'x',
            (select sum(hash(*columns(*))) from {{ relation }}),
            (select md5(string_agg(column_name || column_type)) from (describe select * from {{ relation }}))
        )
    {% endset %}
    {{ return(run_query(query)[0][0]) }}
{% endmacro %}


{% macro make_lineage_record(row_hash, inputs={}, build_key=none) %}
    {% set settings = wardcast.get_settings_fingerprint() %}
    {{ return({
        'settings': settings,
        'inputs': inputs,
        'fingerprint': local_md5(tojson([settings, row_hash or inputs])),
        'row_hash': row_hash,
        'build_key': build_key,
    }) }}
{% endmacro %}


{#- The statement that writes `record` in the comment of `relation`. -#}
{% macro get_lineage_comment(relation, is_view, record, description='') %}
    {% set comment = (description | trim ~ '\n\nwardcast lineage: ' ~ tojson(record)) | trim %}
    {{ return(
        'comment on ' ~ ('view ' if is_view else 'table ') ~ relation ~ ' is ' ~ wardcast.quote_literal(comment)
    ) }}
{% endmacro %}


{#- The pre-hook of each model that writes outside the database. -#}
{% macro validate_lineage() %}
    {% set lineage = ref('wardcast_int_lineage') %}
    {% if execute %}
        {% if not load_relation(lineage) %}
            {% do wardcast.raise_error(
                model.name ~ ' cannot verify its inputs, because wardcast_int_lineage does not exist. '
                ~ 'Run dbt build with no --select.'
            ) %}
        {% endif %}
        {% set query %}
            select distinct string_split(parents.name, '.')[-1]
            from (select unnest({{ wardcast.quote_list(wardcast.list_parent_relations(model)) }}) as name) as parents
            left join {{ lineage }} as lineage on parents.name = lineage.relation_name
            where lineage.is_stale or lineage.settings_fingerprint is distinct from {{ wardcast.quote_literal(wardcast.get_settings_fingerprint()) }}
            order by 1
        {% endset %}
        {% set stale_names = run_query(query).columns[0].values() %}
        {% if stale_names %}
            {% do wardcast.raise_error(
                model.name ~ ' would mix the results of different builds. '
                ~ 'These tables were built from other settings or older data: ' ~ stale_names[:5] | join(', ')
                ~ (' and %d more' | format(stale_names | length - 5) if stale_names | length > 5 else '')
                ~ '. Run dbt build with no --select.'
            ) %}
        {% endif %}
    {% endif %}
{% endmacro %}
