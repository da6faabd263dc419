{#- Each row must have `available_at` at or before the `predict_at` of its window. If `measured_at` names a column, its
    value must be in [`window_start_at`, `available_at`]. Untimed windows are exempt. -#}
{% test known_in_time(model, measured_at=none) %}
    select records.*
    from {{ model }} as records
    inner join {{ ref('wardcast_int_windows') }} as windows on records.window_id = windows.window_id
    where not windows.is_untimed and not coalesce(
        records.available_at <= windows.predict_at
        {%- if measured_at %}
        and records.{{ measured_at }} between windows.window_start_at and records.available_at
        {%- endif %},
        false
    )
{% endtest %}
