-- The variables with the largest contributions to each episode's risk.
{{ config(alias='drivers', schema=none, docs={'show': true}) }}

select study, episode_id, rank, variable, contribution, {{ wardcast.select_is_synthetic() }}
from {{ wardcast.ref_fit_table('drivers') }}
