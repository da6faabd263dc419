-- Candidate episodes without labels, as the input of a user-defined outcome model.
{{ config(alias='episode_anchors', schema=none, docs={'show': true}) }}

select
    study,
    episode_id,
    person_id,
    visit_occurrence_id,
    anchor_at,
    predict_at,
    stay_started_at,
    stay_ended_at,
    icu_started_at,
    icu_ended_at,
    {{ wardcast.select_is_synthetic() }}
from {{ ref('wardcast_int_episode_stays') }}
where study in (select studies.study from {{ ref('wardcast_studies') }} as studies)
