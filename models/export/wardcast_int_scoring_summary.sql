-- The lines that `wardcast score` prints at its end. That command builds this model and its ancestors.
-- depends_on: {{ ref('wardcast_drivers') }}
-- depends_on: {{ ref('wardcast_int_score_log') }}
{{ config(enabled=wardcast.get_scoring_days() is not none and wardcast.is_on_duckdb()) }}

with fits as (select * from {{ ref('wardcast_fits') }}),

scores as (select * from {{ ref('wardcast_scores') }}),

findings as (select * from {{ ref('wardcast_int_store_warnings') }}),

warnings as (
    {{ wardcast.format_warnings('findings') }}
)

select
    fits.study,
    1 as position,
    format(
        '{}: scored {:,} episodes with model {}, from data that end at {} UTC',
        fits.study, count(scores.risk), fits.model_version, strftime(studies.data_ends_at, '%Y-%m-%d %H:%M')
    ) as line
from fits
inner join {{ ref('wardcast_studies') }} as studies on fits.study = studies.study
left join scores on fits.study = scores.study
group by fits.study, fits.model_version, studies.data_ends_at
union all
select
    study,
    if(severity = 'alarm', 2, 3) as position,
    if(severity = 'alarm', '  Alarm: ', '  Caution: ') || message as line
from warnings
where severity != 'note' and kind != 'training_source'
