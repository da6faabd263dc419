{#- A table or view that is kept if its query and the rows of its inputs are those that it was built from. -#}
{% materialization wardcast_table, default %}
    {{ return(wardcast.build_relation('table')) }}
{% endmaterialization %}


{% materialization wardcast_view, default %}
    {{ return(wardcast.build_relation('view')) }}
{% endmaterialization %}


{#- The materialization of a large source table. Writing its rows costs several times as much as scanning them again, so
    it is a view, unless its values must be parsed from text. -#}
{% materialization wardcast_source_rows, default %}
    {{ return(wardcast.build_relation('table' if wardcast.get_text_parsing_marker() in compiled_code else 'view')) }}
{% endmaterialization %}


{% macro get_text_parsing_marker() -%}
    /* parsed from text */
{%- endmacro %}


{#- On DuckDB, this replaces the relation in one transaction with its hooks, so a post-hook that fails restores the
    previous one. On Spark, it runs the adapter's own materialization. -#}
{% macro build_relation(relation_type) %}
    {% if not wardcast.is_on_duckdb() %}
        {% set macro_prefix = 'materialization_' ~ relation_type ~ '_' %}
        {{ return((dbt.get(macro_prefix ~ adapter.type()) or dbt[macro_prefix ~ 'default'])()) }}
    {% endif %}
    {% set relation, existing_relation = this.incorporate(type=relation_type), load_cached_relation(this) %}
    {% do run_hooks(pre_hooks, inside_transaction=false) %}
    {% set state = wardcast.read_lineage_state() %}
    {% set is_reused = state.build_key is not none and state.build_key == state.previous.get('build_key')
        and existing_relation.type == relation_type and not should_full_refresh() %}
    {#- The post-hook record_lineage reads this, which saves it a query. -#}
    {% do model.update({'lineage_state': dict(state, is_reused=is_reused, relation_type=relation_type)}) %}

    {% do run_hooks(pre_hooks, inside_transaction=true) %}
    {% if is_reused %}
        {% call noop_statement('main', 'UNCHANGED') %}{{ compiled_code }}{% endcall %}
    {% else %}
        {% do adapter.drop_relation(existing_relation) if existing_relation and existing_relation.type != relation_type %}
        {% call statement('main') %}
            create or replace {{ relation_type }} {{ relation }} as (
                {{ compiled_code }}
            )
        {% endcall %}
    {% endif %}
    {% do run_hooks(post_hooks, inside_transaction=true) %}
    {% do persist_docs(relation, model) %}
    {% do adapter.commit() %}
    {% do run_hooks(post_hooks, inside_transaction=false) %}
    {{ return({'relations': [relation]}) }}
{% endmacro %}
