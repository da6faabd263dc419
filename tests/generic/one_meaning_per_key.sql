{#- Rows with equal non-null `keys` must have equal `columns`. Exact duplicates pass. -#}
{% test one_meaning_per_key(model, keys, columns) %}
    select {{ keys | join(', ') }}, count(*) as version_count
    from (select distinct {{ (keys + columns) | join(', ') }} from {{ model }}) as versions
    where {{ keys | join(' is not null and ') }} is not null
    group by all
    having count(*) > 1
{% endtest %}
