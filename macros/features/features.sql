{% macro get_paper_aggregates() %}
    {{ return(['min', 'max', 'first', 'last', 'mean']) }}
{% endmacro %}


{#- The aggregates of a measured value, each of which is a column of wardcast_int_value_aggregates. -#}
{% macro get_value_aggregates() %}
    {{ return(wardcast.get_paper_aggregates() + ['count', 'sd', 'slope', 'change', 'hours_since_last', 'total']) }}
{% endmacro %}


{#- The rows of `features`, from a `relation` with the columns of wardcast_int_study_aggregates. -#}
{% macro unpivot_features(relation) -%}
    select
        study,
        episode_id,
        variable,
        case when aggregate = 'scalar' then prefix else prefix || aggregate end as aggregate,
        value,
        is_synthetic
    from (
        {{ wardcast.unpivot_aggregates(
            relation,
            ['study', 'episode_id', 'variable', 'prefix', 'is_synthetic'],
            wardcast.get_value_aggregates() + ['scalar']
        ) }}
    ) as feature_rows
{%- endmacro %}


{#- A ref without the database's name, for a view that must still work after its file is renamed or attached. -#}
{% macro ref_in_database(name) %}
    {{ return(ref(name).include(database=false)) }}
{% endmacro %}
