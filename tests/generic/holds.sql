{#- Fails for each row in which `condition` is false or null. -#}
{% test holds(model, condition) %}
    select * from {{ model }}
    where not coalesce({{ condition }}, false)
{% endtest %}
