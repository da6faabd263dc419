-- A custom outcome: over 7 days in hospital after the ICU stay. Copy this file into models/, and set
--   outcome: {model: long_ward_stay}
select
    study,
    episode_id,
    stay_ended_at > icu_ended_at + interval 7 days as label,
    stay_ended_at as label_known_at
from {{ ref('wardcast_episode_anchors') }}
