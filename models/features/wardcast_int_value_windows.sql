-- The windows whose measurements are aggregated. An untimed window that has no late or replaced value has the same
-- values as its timed window, so it is omitted.
with windows as (select * from {{ ref('wardcast_int_windows') }}),

measurements as (
    select * from {{ ref('wardcast_int_measurements') }}
    where (available_at > measured_at or replaced_at is not null)
        -- The constant prevents a scan of the source when no study has an untimed window.
        and {{ wardcast.quote_literal(true in wardcast.get_studies() | map(attribute='shortcut_checks')) }}
),

late_windows as (
    select distinct windows.window_id
    from measurements
    inner join windows on windows.is_untimed and {{ wardcast.is_in_window('measurements', 'windows') }}
    where {{ wardcast.is_current_at('measurements', 'windows.predict_at') }} != (measurements.replaced_at is null)
)

select * from windows
where not is_untimed or window_id in (select late_windows.window_id from late_windows)
