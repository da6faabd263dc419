-- Measured and derived values in each window, with the window's limits.
{{ config(materialized='wardcast_view') }}

{% set columns = 'variable_id, measured_at, available_at, value, row_id, is_extended, predict_at, recent_from, '
    ~ 'day_starts_at, day_ends_at, urine_from' %}

select window_id, {{ columns }} from {{ ref('wardcast_int_window_pooled_values') }}
union all
select ratios.window_id, {{ columns }}
from {{ ref('wardcast_int_window_ratios') }} as ratios
inner join {{ ref('wardcast_int_value_windows') }} as windows on ratios.window_id = windows.window_id
