-- Procedures, at their start.
{{ config(
    materialized='wardcast_source_rows', post_hook="{{ wardcast.validate_source_rows(this, allows_invalid_rows=true) }}"
) }}

{{ wardcast.read_event_table('procedure_occurrence', domain='procedure', time='procedure') }}
