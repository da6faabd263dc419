-- Each window's measurements, under their variable and again under each `either` variable that pools it, such as
-- invasive and non-invasive blood pressure.
{{ config(materialized='wardcast_view') }}

with variables as (
    select variables.*, roles.variable_id, roles.is_requested or roles.is_ratio_input as is_required
    from {{ ref('wardcast_variables') }} as variables
    inner join {{ ref('wardcast_int_variable_roles') }} as roles on variables.variable = roles.variable
),

inputs as (
    select variable as input, variable from variables
    union all
    select input, variable from {{ ref('wardcast_int_variable_inputs') }}
    where operation = 'either'
),

targets as (
    select
        input_variables.variable_id as input_id,
        variables.variable_id,
        coalesce(variables.min_plausible, -1e9) as min_plausible,
        coalesce(variables.max_plausible, 1e9) as max_plausible
    from inputs
    inner join variables on inputs.variable = variables.variable
    inner join variables as input_variables on inputs.input = input_variables.variable
    where variables.is_required
)

select targets.variable_id, measurements.* {{ wardcast.exclude_columns() }} (variable, variable_id)
from {{ ref('wardcast_int_window_measurements') }} as measurements
inner join targets on measurements.variable_id = targets.input_id
where measurements.value between targets.min_plausible and targets.max_plausible
