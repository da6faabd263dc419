-- Each study as it was run.
{{ config(alias='studies', schema=none, docs={'show': true}) }}

with settings as (select * from {{ ref('wardcast_int_study_settings') }}),

-- Spark runs no Python model, so there `settings` has only the keys that SQL reads.
validated as (
    select study, settings
    from {{ ref('wardcast_int_validated_settings' if wardcast.is_on_duckdb() else 'wardcast_int_study_settings') }}
),

source_extract as (select * from {{ ref('wardcast_int_extract') }})

select
    settings.study,
    validated.settings,
    settings.architecture,
    settings.anchor,
    settings.anchor_in_words,
    settings.window_before_hours,
    settings.window_after_hours,
    settings.outcome,
    settings.outcome_in_words,
    settings.outcome_setting,
    settings.cohort_timing,
    settings.holdout_share,
    settings.is_unlocked,
    settings.intended_use,
    settings.action,
    source_extract.data_ends_at,
    {{ wardcast.select_is_synthetic() }}
from settings
inner join validated on settings.study = validated.study
cross join source_extract
where not settings.is_grid_point
