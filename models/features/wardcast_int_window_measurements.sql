-- The measurements of each window: measured within it, available by `predict_at` and not superseded by then.
{{ config(materialized='wardcast_view') }}

with windows as (select * from {{ ref('wardcast_int_value_windows') }}),

measurements as (select * from {{ ref('wardcast_int_measurements') }})

-- The `measured_at` of a date-only measurement is clipped to `window_start_at`.
select
    windows.*,
    measurements.variable,
    measurements.variable_id,
    measurements.is_ratio_input,
    greatest(measurements.measured_at, windows.window_start_at) as measured_at,
    measurements.available_at,
    measurements.value,
    measurements.row_id
from measurements
inner join windows on {{ wardcast.is_in_window('measurements', 'windows') }}
where case
    when windows.is_untimed then measurements.replaced_at is null
    else {{ wardcast.is_current_at('measurements', 'windows.predict_at') }}
end
