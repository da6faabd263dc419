-- Devices, at their start.
{{ config(
    materialized='wardcast_source_rows', post_hook="{{ wardcast.validate_source_rows(this, allows_invalid_rows=true) }}"
) }}

{{ wardcast.read_event_table('device_exposure', domain='device', time='device_exposure_start') }}
