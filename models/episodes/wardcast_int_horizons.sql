-- Each candidate episode with its study's outcome, its horizon, and the end of follow-up for that outcome. The horizon
-- ends in [`horizon_ends_at`, `horizon_ends_by`), which is an interval when the anchor has only a date. The `setting_`
-- columns refer to the care setting in which the outcome can occur: the ICU, the hospital or anywhere.
{{ config(materialized='wardcast_view') }}

select
    episodes.*,
    settings.outcome,
    settings.anchor = 'hospital_discharge' as is_discharged,
    settings.outcome_setting,
    case settings.outcome_setting
        when 'icu' then episodes.icu_ended_at when 'hospital' then episodes.stay_ended_at
    end as setting_ended_at,
    case settings.outcome_setting
        when 'icu' then episodes.icu_end_known_at when 'hospital' then episodes.stay_end_known_at
    end as setting_end_known_at,
    case settings.outcome
        when 'icu_stay_over_days' then episodes.in_icu_until when 'stay_over_days' then episodes.in_hospital_until
    end as stayed_until,
    case when settings.outcome_setting = 'icu' then episodes.died_in_icu else episodes.died_in_hospital end
        as died_in_setting,
    {{ wardcast.add_hours('episodes.predict_at', 'settings.gap_hours') }} as gap_ends_at,
    {% for bound, discharge in [('at', 'stay_ended_at'), ('by', 'stay_end_known_at')] %}
    coalesce(
        {{ wardcast.add_hours(
            "if(settings.anchor = 'hospital_discharge', episodes." ~ discharge ~ ', episodes.anchor_' ~ bound ~ ')',
            '24 * settings.outcome_days'
        ) }},
        {{ wardcast.add_hours('episodes.predict_at', 'settings.gap_hours + settings.within_hours') }}
    ) as horizon_ends_{{ bound }},
    {% endfor %}
    case
        when settings.outcome = 'death_within_days' then follow_up.deaths_end_at
        when settings.outcome in ('hospital_death', 'icu_death') then follow_up.hospital_deaths_end_at
        when settings.outcome = 'readmission_within_days' then follow_up.admissions_end_at
        when settings.outcome_setting = 'anywhere' then follow_up.visits_end_at
        else follow_up.stays_end_at
    end as follow_up_ends_at,
    case
        when settings.outcome in ('hospital_death', 'icu_death') and not follow_up.records_hospital_deaths
            then 'no_death_table'
        when settings.outcome like '%death%' and episodes.predict_at < follow_up.deaths_start_at
            then 'before_deaths_start'
        when settings.outcome != 'death_within_days' then null
        when follow_up.death_records = 'none' then 'no_death_table'
        when follow_up.death_records = 'hospital_only' then 'no_deaths_after_discharge'
    end as missing_source
from {{ ref('wardcast_int_episode_stays') }} as episodes
inner join {{ ref('wardcast_int_study_settings') }} as settings on episodes.study = settings.study
cross join {{ ref('wardcast_int_follow_up') }} as follow_up
