-- Assigns a label or an exclusion reason to each candidate episode of each study and window grid point.
{% set scoring_days = wardcast.get_scoring_days() %}

with studies as (
    select settings.*, source_extract.data_ends_at, source_extract.due_until_at
    from {{ ref('wardcast_int_study_settings') }} as settings
    cross join {{ ref('wardcast_int_extract') }} as source_extract
),

anchors as (select * from {{ ref('wardcast_int_anchors') }}),

stays as (select * from {{ ref('wardcast_int_episode_stays') }}),

contexts as (select * from {{ ref('wardcast_int_episode_context') }}),

eligibility as (select * from {{ ref('wardcast_int_eligibility') }}),

outcomes as (select * from {{ ref('wardcast_int_outcomes') }}),

-- Holdout membership depends only on `person_id`, so that it is the same for every seed and every extract.
candidates as (
    select
        anchors.*,
        {{ wardcast.hash_md5("'holdout|' || anchors.person_id") }} % 10000 < studies.holdout_share * 10000
            as is_held_out
    from anchors
    inner join studies on anchors.study = studies.study
),

with_exclusions as (
    select
        candidates.*,
        outcomes.* {{ wardcast.exclude_columns() }} (study, episode_id),
        contexts.* {{ wardcast.exclude_columns() }} (study, episode_id),
        case
            when candidates.icu_number > 1 and studies.anchor = 'icu_admission' then 'not_first_icu_stay'
            when candidates.is_duplicate then 'duplicate_stay'
            when not contexts.is_known_person then 'unknown_person'
            when candidates.is_held_out and not studies.is_unlocked then 'locked_away'
            when stays.stay_ended_at < stays.stay_started_at then 'ends_before_start'
            when eligibility.failed_criterion is not null then eligibility.failed_criterion
            {% if scoring_days is not none %}
            when candidates.person_id not in (select patients.person_id from {{ ref('wardcast_int_patients') }} as patients)
                or (
                    (candidates.stay_id is null or stays.stay_ended_at is not null)
                    and candidates.predict_at < {{ wardcast.add_hours('studies.data_ends_at', -24 * scoring_days) }}
                ) then 'not_current'
            {% endif %}
            when candidates.predict_at < candidates.anchor_known_at then 'anchor_not_yet_known'
            when candidates.predict_at > least(studies.data_ends_at, studies.due_until_at) then 'prediction_not_due'
            when stays.died_at <= candidates.predict_at then 'died_before_prediction'
            when studies.outcome_setting != 'anywhere' and candidates.stay_id is null then 'not_in_hospital'
            when studies.outcome_setting != 'anywhere' and stays.stay_ended_at <= candidates.predict_at
                then 'discharged_before_prediction'
            when studies.outcome_setting = 'icu' and stays.icu_started_at is null then 'not_in_icu'
            when studies.outcome_setting = 'icu' and stays.icu_ended_at <= candidates.predict_at
                then 'left_icu_before_prediction'
            when outcomes.had_outcome_already then 'outcome_before_prediction'
        end as exclusion
    from candidates
    inner join studies on candidates.study = studies.study
    inner join stays on candidates.study = stays.study and candidates.episode_id = stays.episode_id
    inner join contexts on candidates.study = contexts.study and candidates.episode_id = contexts.episode_id
    inner join eligibility on candidates.study = eligibility.study and candidates.episode_id = eligibility.episode_id
    inner join outcomes on candidates.study = outcomes.study and candidates.episode_id = outcomes.episode_id
)

select
    study,
    episode_id,
    person_id,
    visit_occurrence_id,
    anchor_at,
    predict_at,
    case when coalesce(exclusion, unlabelled_reason) is null then cast(has_outcome as integer) end as label,
    case when coalesce(exclusion, unlabelled_reason) is null then label_known_at end as label_known_at,
    exclusion,
    case when exclusion is null then unlabelled_reason end as unlabelled_reason,
    coalesce(exclusion, unlabelled_reason) is null and died_first as died_first,
    exclusion is null and is_held_out as is_holdout,
    age,
    case
        when age < 18 then '0-17'
        when age < 45 then '18-44'
        when age < 65 then '45-64'
        when age < 80 then '65-79'
        when age >= 80 then '80+'
        else 'unknown'
    end as age_band,
    sex,
    race,
    ethnicity,
    coalesce(site_group, site) as site,
    year
from with_exclusions
