{#- Each row of `model` must match exactly one row of `to` on `columns`, so the join neither drops nor duplicates rows.
    With `optional`, a row may match none. With `one_to_one`, both models must have the same keys, once each. -#}
{% test joins_to(model, to, columns, optional=false, one_to_one=false) %}
    {% set keys = columns | join(', ') %}
    with model_keys as (select {{ keys }}, count(*) as model_row_count from {{ model }} group by all),

    target_keys as (select {{ keys }}, count(*) as target_row_count from {{ to }} group by all)

    select * from model_keys
    full join target_keys using ({{ keys }})
    where
        {% if one_to_one %}
        coalesce(model_row_count, 0) != 1 or coalesce(target_row_count, 0) != 1
        {% else %}
        model_row_count > 0 and coalesce(target_row_count, {{ 1 if optional else 0 }}) != 1
        {% endif %}
{% endtest %}
