-- The transitive inputs of each variable, including the variable itself. The maximum depth is 3: a `ratio` of an
-- `either` of a `sum`.
with inputs as (select * from {{ ref('wardcast_int_variable_inputs') }}),

sources_0 as (select variable, variable as source from {{ ref('wardcast_variables') }}),

{% for depth in [1, 2, 3] %}
sources_{{ depth }} as (
    select * from sources_{{ depth - 1 }}
    union distinct
    select parents.variable, inputs.input as source
    from sources_{{ depth - 1 }} as parents
    inner join inputs on parents.source = inputs.variable
){{ ',' if not loop.last }}
{% endfor %}

select variable, source from sources_3
