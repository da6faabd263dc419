-- The first eligibility criterion of its study that each candidate episode fails, if any.
with anchors as (select * from {{ ref('wardcast_int_anchors') }}),

settings as (select * from {{ ref('wardcast_int_study_settings') }}),

study_refs as (select * from {{ ref('wardcast_int_study_references') }}),

contexts as (select * from {{ ref('wardcast_int_episode_context') }}),

stays as (select * from {{ ref('wardcast_int_stays') }}),

events as (select * from {{ ref('wardcast_int_events') }}),

sites as (
    select
        contexts.study,
        contexts.episode_id,
        coalesce(bool_or(study_refs.name in (contexts.site, cast(contexts.site_id as string))), false) as is_listed
    from contexts
    inner join study_refs on contexts.study = study_refs.study and study_refs.setting = 'care_sites'
    group by all
),

-- `coded_in_stay` deliberately uses records from after the prediction. `studies.cohort_timing` reports this.
criteria as (
    select
        anchors.study,
        anchors.episode_id,
        study_refs.setting,
        study_refs.name,
        coalesce(bool_or(case
            when study_refs.setting = 'coded_in_stay'
                then coalesce(
                    events.billed_stay_id = anchors.stay_id,
                    events.occurred_by >= stays.started_at
                    and {{ wardcast.is_by_close_of('stays', 'events.occurred_at') }}
                )
            else
                {{ wardcast.is_current_at('events', 'anchors.predict_at') }}
                and events.billed_stay_id = anchors.stay_id is not true
                and coalesce(
                    events.occurred_at >= {{ wardcast.add_hours('anchors.anchor_at', '-24 * settings.lookback_days') }},
                    true
                )
        end), false) as has_event
    from anchors
    inner join settings on anchors.study = settings.study
    inner join study_refs
        on anchors.study = study_refs.study and study_refs.setting in ('requires', 'excludes', 'coded_in_stay')
    left join stays on anchors.stay_id = stays.stay_id
    left join events on anchors.person_id = events.person_id and study_refs.name = events.variable
    group by all
),

event_failures as (
    select
        study,
        episode_id,
        case
            when bool_or(setting = 'requires' and not has_event) then 'lacks_required_event'
            when bool_or(setting = 'excludes' and has_event) then 'has_excluding_event'
            when bool_or(setting = 'coded_in_stay' and not has_event) then 'not_coded_in_stay'
        end as failed_criterion
    from criteria
    group by all
)

select
    anchors.study,
    anchors.episode_id,
    case
        when anchors.anchor_at < settings.from_at or anchors.anchor_at >= settings.before_at then 'outside_dates'
        when contexts.age is null and coalesce(settings.min_age, settings.max_age) is not null then 'age_unknown'
        when contexts.age < settings.min_age or contexts.age > settings.max_age then 'outside_ages'
        when not sites.is_listed then 'other_care_site'
        else event_failures.failed_criterion
    end as failed_criterion
from anchors
inner join settings on anchors.study = settings.study
inner join contexts on anchors.study = contexts.study and anchors.episode_id = contexts.episode_id
left join sites on anchors.study = sites.study and anchors.episode_id = sites.episode_id
left join event_failures on anchors.study = event_failures.study and anchors.episode_id = event_failures.episode_id
