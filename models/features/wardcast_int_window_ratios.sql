-- Ratios, computed only from the values in each window, so that they inherit its availability filter.
with roles as (select * from {{ ref('wardcast_int_variable_roles') }}),

inputs as (
    select roles.variable_id, input_roles.variable_id as input_id, inputs.is_first
    from {{ ref('wardcast_int_variable_inputs') }} as inputs
    inner join roles on inputs.variable = roles.variable and roles.is_requested
    inner join roles as input_roles on inputs.input = input_roles.variable
    where inputs.operation = 'ratio'
),

operands as (
    select
        inputs.variable_id,
        inputs.is_first,
        window_values.window_id,
        window_values.measured_at,
        window_values.available_at,
        window_values.value,
        window_values.row_id
    from {{ ref('wardcast_int_window_pooled_values') }} as window_values
    inner join inputs on window_values.variable_id = inputs.input_id
    -- This repeats the join's condition in a form that skips the other variables when the source is scanned.
    where window_values.is_ratio_input
),

-- At equal `measured_at`, denominators sort before numerators.
paired as (
    select
        *,
        {% for column in ['value', 'measured_at', 'available_at'] %}
        {{ wardcast.select_last_non_null('case when not is_first then ' ~ column ~ ' end') }} over preceding_rows
            as denominator_{{ column }}{{ ',' if not loop.last }}
        {% endfor %}
    from operands
    window preceding_rows as (
        partition by window_id, variable_id order by measured_at, is_first, row_id, value
        rows between unbounded preceding and current row
    )
),

ratios as (
    select
        window_id,
        variable_id,
        measured_at,
        greatest(available_at, denominator_available_at) as available_at,
        {{ wardcast.round_value('value / nullif(denominator_value, 0)') }} as value,
        row_id,
        {{ wardcast.diff_seconds('denominator_measured_at', 'measured_at') }} as seconds_apart
    from paired
    where is_first
)

select ratios.* {{ wardcast.exclude_columns() }} (seconds_apart)
from ratios
inner join roles on ratios.variable_id = roles.variable_id
inner join {{ ref('wardcast_variables') }} as variables on roles.variable = variables.variable
where ratios.seconds_apart <= variables.lookback_minutes * 60
    and ratios.value between coalesce(variables.min_plausible, -1e9) and coalesce(variables.max_plausible, 1e9)
