-- The outcome of each candidate episode, whether or not it was at risk. `has_outcome` is true or false only if that
-- holds for every time that the intervals allow, and is otherwise null.
{% set horizon_latest = wardcast.get_latest_instant('episodes.horizon_ends_at', 'episodes.horizon_ends_by') %}
{% set death_latest = wardcast.get_latest_instant('episodes.died_at', 'episodes.died_by') %}
{% set end_latest = wardcast.get_latest_instant('episodes.setting_ended_at', 'episodes.setting_end_known_at') %}

with source_extract as (select * from {{ ref('wardcast_int_extract') }}),

episodes as (select * from {{ ref('wardcast_int_horizons') }}),

stays as (select * from {{ ref('wardcast_int_stays') }}),

custom_labels as (select * from {{ ref('wardcast_int_custom_labels') }}),

triggers as (
    select study, person_id, occurred_at, occurred_by, available_at, billed_stay_id, true as is_trigger
    from {{ ref('wardcast_int_triggers') }}
    where setting = 'outcome'
    union all
    select study, person_id, occurred_at, occurred_by, available_at, null as billed_stay_id, false as is_trigger
    from {{ ref('wardcast_int_outcome_results') }}
),

readmissions as (
    select
        episodes.study,
        episodes.episode_id,
        min(stays.admitted_at) as earliest_at,
        min({{ wardcast.get_latest_instant('stays.admitted_at', 'stays.admitted_by') }}) as latest_at,
        min(stays.admission_known_at) as known_at
    from episodes
    inner join stays
        on episodes.person_id = stays.person_id
        and episodes.stay_id != stays.stay_id
        and episodes.stay_ended_at < stays.admitted_at
    where episodes.outcome = 'readmission_within_days' and stays.is_after_death is not true
    group by all
),

-- Visits that are not classified as stays only because their start is unknown or their times are date-only.
possible_readmissions as (
    select distinct episodes.study, episodes.episode_id
    from episodes
    inner join {{ ref('wardcast_int_visits') }} as visits on episodes.person_id = visits.person_id
    where episodes.outcome = 'readmission_within_days'
        and visits.may_be_admission
        and not visits.is_detail
        and case
            when visits.rejection_reason = 'no_time' then coalesce(visits.ended_at > episodes.stay_end_known_at, true)
            when visits.rejection_reason is null and visits.admission_known_at is null
                then visits.started_at > episodes.stay_ended_at and visits.started_at <= {{ horizon_latest }}
        end
),

-- A billing code shows that an event occurred during its stay, but not when.
records as (
    select
        episodes.study,
        episodes.episode_id,
        triggers.occurred_at,
        {{ wardcast.get_latest_instant('triggers.occurred_at', 'triggers.occurred_by') }} as latest_at,
        triggers.available_at,
        triggers.is_trigger and triggers.billed_stay_id = episodes.stay_id is not true as is_timed_trigger,
        not triggers.is_trigger and triggers.occurred_at <= episodes.horizon_ends_at as is_result_in_horizon,
        triggers.billed_stay_id = episodes.stay_id and not episodes.is_discharged as is_billed,
        -- On the day that the patient left the ICU alive, a date does not show where the event occurred.
        episodes.outcome_setting != 'icu' or episodes.died_in_icu is true or coalesce(
            {{ wardcast.get_latest_instant('triggers.occurred_at', 'triggers.occurred_by') }} <= episodes.icu_ended_at,
            true
        ) as is_in_setting
    from episodes
    inner join triggers on episodes.study = triggers.study and episodes.person_id = triggers.person_id
    where triggers.billed_stay_id = episodes.stay_id
        or (
            {{ wardcast.get_latest_instant('triggers.occurred_at', 'triggers.occurred_by') }} >= case
                when episodes.is_discharged then episodes.anchor_at
                else least(episodes.presented_at, episodes.anchor_at)
            end
            and coalesce({{ wardcast.is_by_end_of('episodes', 'triggers.occurred_at', 'setting_') }}, true)
        )
),

occurrences as (
    select
        study,
        episode_id,
        min(occurred_at) filter (where is_timed_trigger) as earliest_at,
        min(latest_at) filter (where is_timed_trigger and is_in_setting) as latest_at,
        min(available_at) filter (where is_timed_trigger) as known_at,
        max(coalesce(available_at, timestamp '9999-01-01')) filter (where is_result_in_horizon) as all_resulted_at,
        bool_or(is_billed) as is_billed
    from records
    group by all
),

evaluated as (
    select
        episodes.*,
        case
            when episodes.outcome in ('hospital_death', 'icu_death') then episodes.died_in_setting
            when episodes.outcome = 'model' then coalesce(custom_labels.label = 1, false)
            when episodes.outcome = 'death_within_days'
                then {{ wardcast.is_within_horizon('episodes.died_at', death_latest, horizon_latest) }}
            when episodes.outcome in ('stay_over_days', 'icu_stay_over_days')
                then not {{ wardcast.is_within_horizon(
                    'least(coalesce(episodes.setting_ended_at, episodes.stayed_until, episodes.anchor_at), '
                    ~ 'episodes.died_at)',
                    'least(coalesce(' ~ end_latest ~ ', episodes.stayed_until, episodes.anchor_at), '
                    ~ death_latest ~ ')',
                    horizon_latest
                ) }}
            when episodes.outcome = 'readmission_within_days'
                then
                    {{ wardcast.is_within_horizon(
                        'readmissions.earliest_at', 'readmissions.latest_at', horizon_latest
                    ) }}
                    or if(possible_readmissions.study is null, false, null)
            when episodes.outcome not in ('event', 'value')
                then {{ wardcast.raise_sql_error("'wardcast_int_outcomes has no rule for ' || episodes.outcome") }}
            when occurrences.earliest_at <= episodes.gap_ends_at
                then case when occurrences.latest_at <= episodes.gap_ends_at then true end
            else {{ wardcast.is_within_horizon('occurrences.earliest_at', 'occurrences.latest_at', horizon_latest) }}
        end as has_outcome,
        coalesce(
            readmissions.known_at <= episodes.predict_at
            or occurrences.latest_at <= episodes.predict_at
            or (custom_labels.label is not null and custom_labels.label_known_at <= episodes.predict_at), false
        ) as had_outcome_already,
        coalesce(episodes.horizon_ends_by, custom_labels.label_known_at, episodes.setting_end_known_at) as decided_at,
        -- `label_known_at` is never before the end of the horizon, even for an early event. Otherwise only positive
        -- labels would be available early, which would inflate the event rate.
        greatest(
            coalesce(episodes.horizon_ends_by, custom_labels.label_known_at, episodes.setting_end_known_at),
            custom_labels.label_known_at,
            occurrences.all_resulted_at,
            case when occurrences.earliest_at <= episodes.horizon_ends_at then occurrences.known_at end
        ) as label_known_at,
        case
            when episodes.outcome = 'model' then case when custom_labels.label is null then 'not_labelled_by_model' end
            -- A stay that has passed the horizon is labelled while still open. Otherwise only long stays would be
            -- unlabelled.
            when episodes.stayed_until > {{ horizon_latest }} then null
            when episodes.outcome_setting = 'icu' and episodes.icu_ended_at is null then 'still_in_icu'
            when episodes.outcome_setting != 'icu' and episodes.stay_id is not null and episodes.stay_ended_at is null
                -- A death closes a stay, so without this exception only survivors would be unlabelled.
                and (episodes.outcome = 'death_within_days' and episodes.in_hospital_until > {{ horizon_latest }})
                is not true
                then 'still_in_hospital'
            when episodes.missing_source is not null then episodes.missing_source
            when episodes.outcome like '%death%'
                and episodes.undated_death_after_at <= coalesce(episodes.horizon_ends_by, episodes.setting_end_known_at)
                then 'death_date_unknown'
            when episodes.outcome like '%death%' and episodes.disputed_death_at between episodes.anchor_at
                and coalesce(episodes.horizon_ends_by, {{ wardcast.add_grace_period('episodes.setting_end_known_at') }})
                then 'death_disputed'
            when occurrences.latest_at <= episodes.gap_ends_at then 'outcome_in_gap'
            when occurrences.is_billed and occurrences.earliest_at is null then 'outcome_time_unknown'
            -- This applies even if another result is positive. Labelling only those episodes would inflate the event
            -- rate.
            when episodes.horizon_ends_at <= source_extract.data_ends_at
                and occurrences.all_resulted_at > source_extract.data_ends_at then 'outcome_pending'
        end as censoring_reason,
        source_extract.data_ends_at
    from episodes
    cross join source_extract
    left join readmissions on episodes.study = readmissions.study and episodes.episode_id = readmissions.episode_id
    left join possible_readmissions
        on episodes.study = possible_readmissions.study and episodes.episode_id = possible_readmissions.episode_id
    left join occurrences on episodes.study = occurrences.study and episodes.episode_id = occurrences.episode_id
    left join custom_labels on episodes.study = custom_labels.study and episodes.episode_id = custom_labels.episode_id
)

select
    study,
    episode_id,
    has_outcome,
    had_outcome_already,
    label_known_at,
    case
        when censoring_reason is not null then censoring_reason
        when label_known_at > data_ends_at then 'horizon_after_data_ends'
        when decided_at > follow_up_ends_at then if(outcome like '%death%', 'after_deaths_end', 'after_visits_end')
        when has_outcome is null then 'outcome_time_imprecise'
    end as unlabelled_reason,
    coalesce(
        not has_outcome and died_at <= horizon_ends_at and (died_in_setting or outcome_setting = 'anywhere'), false
    ) as died_first
from evaluated
