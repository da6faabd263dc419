-- The variables that each included episode has in its window. A value has an empty `prefix`, and an event has a count.
{{ config(materialized='wardcast_view') }}

select study, episode_id, variable from {{ ref('wardcast_int_study_aggregates') }}
where prefix in ('', 'count')
