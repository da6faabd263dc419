{#- Fails for each variable with a value outside its plausible range, which indicates a missing unit conversion. -#}
{% test in_dictionary_units(model) %}
    with ranges as (select variable, min(value) as min_value, max(value) as max_value from {{ model }} group by all)

    select ranges.*, variables.unit
    from ranges
    inner join {{ ref('wardcast_variables') }} as variables on ranges.variable = variables.variable
    where ranges.min_value < variables.min_plausible or ranges.max_value > variables.max_plausible
{% endtest %}
