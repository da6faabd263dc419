-- The Glasgow coma scores that SAPS II may use. A score under intubation or sedation reflects the treatment, so for a
-- treated patient only the last score before the treatment is used, if there is one.
{{ config(materialized='wardcast_view') }}

with episodes as (select * from {{ ref('wardcast_int_saps2_days') }}),

-- Events have only a start. Ventilation is assumed to last into the next day, and sedation for six hours.
treatments as (
    select episodes.study, episodes.episode_id, min(events.occurred_at) as started_at
    from {{ ref('wardcast_int_window_events') }} as events
    inner join episodes on events.window_id = episodes.window_id and events.occurred_at <= episodes.day_ends_at
    where events.occurred_at >= case events.variable
        when 'ventilation' then {{ wardcast.add_hours('episodes.day_ends_at', -48) }}
        when 'sedation' then {{ wardcast.add_hours('episodes.day_ends_at', -30) }}
    end
    group by all
),

assessments as (
    select
        window_id,
        measured_at,
        min(value) filter (where variable = 'gcs') as value,
        bool_or(variable = 'gcs_verbal' and value = 1) as is_nonverbal
    from {{ ref('wardcast_int_window_measurements') }}
    where variable in ('gcs', 'gcs_verbal')
    group by all
)

select episodes.study, episodes.episode_id, assessments.value
from assessments
inner join episodes on assessments.window_id = episodes.window_id
left join treatments on episodes.study = treatments.study and episodes.episode_id = treatments.episode_id
where assessments.value is not null and case
    when treatments.started_at is null
        then assessments.measured_at between episodes.day_starts_at and episodes.day_ends_at
    -- A patient who arrives intubated is often assessed shortly before the ventilator is charted.
    when assessments.is_nonverbal then assessments.measured_at < {{ wardcast.add_hours('treatments.started_at', -1) }}
    else assessments.measured_at < treatments.started_at
end
qualify treatments.started_at is null or row_number() over (
    partition by episodes.study, episodes.episode_id order by assessments.measured_at desc
) = 1
