-- Each candidate episode, joined to its hospital stay, its ICU stay and its person's death.
with anchors as (select * from {{ ref('wardcast_int_anchors') }}),

stays as (select * from {{ ref('wardcast_int_stays') }}),

icu_stays as (select * from {{ ref('wardcast_int_icu_stays') }}),

contexts as (select * from {{ ref('wardcast_int_episode_context') }}),

deaths as (select * from {{ ref('wardcast_int_deaths') }}),

follow_up as (select * from {{ ref('wardcast_int_follow_up') }})

select
    anchors.study,
    anchors.episode_id,
    anchors.person_id,
    anchors.visit_occurrence_id,
    anchors.stay_id,
    anchors.anchor_at,
    anchors.anchor_by,
    anchors.predict_at,
    stays.started_at as stay_started_at,
    stays.ended_at as stay_ended_at,
    stays.end_known_at as stay_end_known_at,
    stays.present_until as in_hospital_until,
    icu_stays.present_until as in_icu_until,
    icu_stays.started_at as icu_started_at,
    icu_stays.ended_at as icu_ended_at,
    icu_stays.end_known_at as icu_end_known_at,
    deaths.died_at,
    deaths.died_by,
    deaths.undated_after_at as undated_death_after_at,
    deaths.disputed_at as disputed_death_at,
    coalesce(deaths.stay_id = anchors.stay_id, false) as died_in_hospital,
    -- Null when the records do not determine whether the patient was transferred to a ward before dying.
    case
        when deaths.died_at is null or icu_stays.ended_at is null then false
        when deaths.died_by <= icu_stays.ended_at then true
        when icu_stays.has_later_unit then false
        when
            deaths.died_at <= {{ wardcast.add_grace_period('icu_stays.ended_at') }}
            or deaths.died_at < icu_stays.end_known_at
            or (deaths.stay_id = anchors.stay_id and icu_stays.end_known_at = stays.end_known_at)
            then case when not icu_stays.has_later_unit then true end
        -- Here `died_at` is the discharge time, which can be recorded hours after a death in the ICU.
        when
            deaths.stay_id = anchors.stay_id and not deaths.has_recorded_time
            and deaths.died_at < {{ wardcast.add_hours('icu_stays.ended_at', 24) }}
            then case when follow_up.records_wards and not icu_stays.has_later_unit then true end
        else false
    end as died_in_icu,
    contexts.presented_at
from anchors
cross join follow_up
inner join contexts on anchors.study = contexts.study and anchors.episode_id = contexts.episode_id
left join stays on anchors.stay_id = stays.stay_id
left join deaths on anchors.person_id = deaths.person_id
-- The ICU stay of an ICU anchor or, for other anchors, the latest ICU stay that started by `predict_at`.
left join icu_stays
    on anchors.stay_id = icu_stays.stay_id
    and icu_stays.started_at <= case when anchors.icu_number is null then anchors.predict_at else anchors.anchor_at end
qualify row_number() over (partition by anchors.study, anchors.episode_id order by icu_stays.icu_number desc) = 1
