-- The scores that stored models produced in this build. Empty unless var `score_log` is set.
select
    scores.study,
    scores.episode_id,
    episodes.person_id,
    episodes.visit_occurrence_id,
    episodes.predict_at,
    studies.data_ends_at,
    scores.model_version,
    scores.risk,
    scores.is_flagged,
    scores.is_unlike_training,
    scores.is_training_row,
    scores.is_synthetic,
    {{ wardcast.select_output_settings() }}
from {{ ref('wardcast_scores') }} as scores
inner join {{ ref('wardcast_episodes') }} as episodes
    on scores.study = episodes.study and scores.episode_id = episodes.episode_id
inner join {{ ref('wardcast_studies') }} as studies on scores.study = studies.study
inner join {{ ref('wardcast_stored_models') }} as stored on scores.study = stored.study and stored.role = 'used'
where {{ wardcast.quote_literal(var('score_log', none) is not none) }}
