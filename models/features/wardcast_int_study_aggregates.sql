-- The rows of `wardcast_int_episode_aggregates` that are a study's own features. The analysts' copy stores these.
{{ config(materialized='wardcast_view') }}

select * {{ wardcast.exclude_columns() }} (is_untimed, is_grid_point), {{ wardcast.select_is_synthetic() }}
from {{ wardcast.ref_in_database('wardcast_int_episode_aggregates') }}
where not is_untimed and not is_grid_point
