-- Drug exposures, at their start time. The end time is not read, because it may be later than the prediction.
{{ config(
    materialized='wardcast_source_rows', post_hook="{{ wardcast.validate_source_rows(this, allows_invalid_rows=true) }}"
) }}

{{ wardcast.read_event_table('drug_exposure', domain='drug', time='drug_exposure_start') }}
