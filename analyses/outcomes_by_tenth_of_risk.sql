-- Predicted and observed risk by decile, from cross-validation. `scores` would be optimistic, because its model was
-- trained on these rows.
{{ config(enabled=wardcast.is_on_duckdb()) }}

with deciles as (
    select
        predictions.study,
        predictions.risk,
        episodes.label,
        ntile(10) over (partition by predictions.study order by predictions.risk, predictions.episode_id) as tenth
    from {{ ref('wardcast_predictions') }} as predictions
    inner join {{ ref('wardcast_episodes') }} as episodes
        on predictions.study = episodes.study and predictions.episode_id = episodes.episode_id
    where predictions.model = 'ensemble' and predictions.split = 'cv'
)

select study, tenth, count(*) as episodes, avg(risk) as predicted, avg(label) as observed
from deciles
group by all
order by study, tenth
