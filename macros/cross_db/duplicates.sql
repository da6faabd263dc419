{#- A 64-bit hash of `person_id`, `variable` and `time`. Collisions are possible but rare. -#}
{% macro hash_measurement_key(person_id, variable, time) -%}
    {{ adapter.dispatch('hash_measurement_key', 'wardcast')(person_id, variable, time) }}
{%- endmacro %}


{#- `person_id` fills the high bits, because sources are often ordered by person, which makes the sort faster. -#}
{% macro default__hash_measurement_key(person_id, variable, time) -%}
    (({{ person_id }} & 2147483647) * 4294967296 + cast(hash({{ variable }}, {{ time }}) >> 32 as bigint))
{%- endmacro %}


{#- The rows of `relation` that repeat an earlier row's `column`. Nulls are not duplicates. -#}
{% macro select_duplicates(relation, column) -%}
    {{ adapter.dispatch('select_duplicates', 'wardcast')(relation, column) }}
{%- endmacro %}


{#- When nearly all values are distinct, sorting takes half the time and memory of grouping. -#}
{% macro default__select_duplicates(relation, column) -%}
    select * from {{ relation }} qualify {{ column }} = lag({{ column }}) over (order by {{ column }})
{%- endmacro %}
