-- Each combination of concept and unit in the source, with all that is needed to convert and validate its rows.
with sum_inputs as (
    select * from {{ ref('wardcast_int_variable_inputs') }}
    where operation = 'sum'
),

codes as (
    {{ wardcast.select_built_in('coded_values') }}
)

select
    units.*,
    roles.variable_id,
    roles.is_ratio_input,
    variables.min_plausible,
    variables.max_plausible,
    variables.turnaround_minutes,
    variables.is_output,
    units.variable in (select codes.variable from codes) as is_coded,
    units.variable in (select sum_inputs.input from sum_inputs)
    or units.variable in (select sum_inputs.variable from sum_inputs) as is_in_sum
from {{ ref('wardcast_int_source_units') }} as units
inner join {{ ref('wardcast_variables') }} as variables on units.variable = variables.variable
inner join {{ ref('wardcast_int_variable_roles') }} as roles on units.variable = roles.variable
where units.unit_rank = 1
