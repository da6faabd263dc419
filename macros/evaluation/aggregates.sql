{#- Whether the row `aggregates` of wardcast_seed_aggregates declares `aggregate`. A row with `is_level` matches by
    prefix. -#}
{% macro matches_aggregate(aggregate) -%}
    aggregates.aggregate = if(aggregates.is_level, left({{ aggregate }}, length(aggregates.aggregate)), {{ aggregate }})
{%- endmacro %}
