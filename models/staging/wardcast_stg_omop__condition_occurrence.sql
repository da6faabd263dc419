-- Diagnoses, from the bedside or from billing.
{{ config(
    materialized='wardcast_source_rows', post_hook="{{ wardcast.validate_source_rows(this, allows_invalid_rows=true) }}"
) }}

{{ wardcast.read_event_table('condition_occurrence', domain='condition', time='condition_start') }}
