-- Open stays in order of risk, each with the variable that contributes most to its risk.
{{ config(enabled=wardcast.is_on_duckdb()) }}

select episodes.study, episodes.person_id, episodes.predict_at, scores.risk, drivers.variable as main_driver
from {{ ref('wardcast_episodes') }} as episodes
inner join {{ ref('wardcast_scores') }} as scores
    on episodes.study = scores.study and episodes.episode_id = scores.episode_id
left join {{ ref('wardcast_drivers') }} as drivers
    on episodes.study = drivers.study and episodes.episode_id = drivers.episode_id and drivers.rank = 1
where episodes.unlabelled_reason in ('still_in_hospital', 'still_in_icu')
order by episodes.study asc, scores.risk desc
