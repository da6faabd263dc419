-- Each held-out prediction with its label. All performance metrics read this model, and never `scores`.
{{ config(materialized='wardcast_view') }}

with predictions as (select * from {{ ref('wardcast_predictions') }}),

episodes as (select * from {{ ref('wardcast_episodes') }}),

models as (select * from {{ ref('wardcast_models') }})

select
    predictions.study,
    predictions.model,
    models.role,
    predictions.split,
    predictions.fold,
    predictions.episode_id,
    episodes.person_id,
    episodes.label,
    -- A supplied score ranks episodes as a risk does, but has no calibration.
    coalesce(predictions.risk, predictions.score) as risk,
    predictions.risk is not null as is_risk,
    coalesce(coalesce(predictions.risk, predictions.score) >= predictions.threshold, false) as is_flagged
from predictions
inner join episodes on predictions.study = episodes.study and predictions.episode_id = episodes.episode_id
inner join models on predictions.study = models.study and predictions.model = models.model
where episodes.label is not null
