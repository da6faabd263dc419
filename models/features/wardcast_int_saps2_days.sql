-- The day that SAPS II covers for each episode, and the episode's context.
{{ config(materialized='wardcast_view') }}

select episodes.study, episodes.episode_id, windows.*, contexts.age, contexts.is_emergency
from {{ ref('wardcast_int_episode_windows') }} as episodes
inner join {{ ref('wardcast_int_windows') }} as windows on episodes.window_id = windows.window_id
inner join {{ ref('wardcast_int_episode_context') }} as contexts
    on episodes.study = contexts.study and episodes.episode_id = contexts.episode_id
where not episodes.is_untimed and not episodes.is_grid_point
