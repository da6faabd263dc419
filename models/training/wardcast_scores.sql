-- The final model's risk for every included episode, labelled or not.
{{ config(alias='scores', schema=none, docs={'show': true}) }}

with scored as (
    select * from {{ wardcast.ref_fit_table('scores') }}
),

fits as (select * from {{ ref('wardcast_fits') }})

select
    scored.study,
    scored.episode_id,
    fits.model_version,
    scored.risk,
    scored.is_training_row,
    scored.risk >= fits.threshold as is_flagged,
    scored.reason is not null as is_unlike_training,
    scored.reason as unlike_reason,
    fits.is_synthetic
from scored
inner join fits on scored.study = fits.study
