-- Features of each candidate episode's demographics, care unit and previous stays, as of its anchor.
with anchors as (select * from {{ ref('wardcast_int_anchors') }}),

contexts as (select * from {{ ref('wardcast_int_episode_context') }}),

admissions as (select * from {{ ref('wardcast_int_stays') }}),

icu_stays as (select * from {{ ref('wardcast_int_icu_stays') }}),

episodes as (
    select
        contexts.*,
        anchors.person_id,
        anchors.anchor_at,
        anchors.stay_id,
        {{ wardcast.add_hours('anchors.anchor_at', -24 * 365) }} as year_before_at
    from anchors
    inner join contexts on anchors.study = contexts.study and anchors.episode_id = contexts.episode_id
),

previous_stays as (
    select
        episodes.study,
        episodes.episode_id,
        count(*) filter (where admissions.ended_at >= episodes.year_before_at) as last_year_count,
        max(admissions.ended_at) as last_ended_at
    from episodes
    inner join admissions
        on episodes.person_id = admissions.person_id
        and episodes.stay_id is distinct from admissions.stay_id
        and episodes.anchor_at >= admissions.end_known_at
    group by all
),

previous_icu_stays as (
    select episodes.study, episodes.episode_id, count(*) as last_year_count
    from episodes
    inner join icu_stays
        on episodes.person_id = icu_stays.person_id
        and episodes.anchor_at > icu_stays.started_at
        and icu_stays.end_known_at between episodes.year_before_at and episodes.anchor_at
    group by all
),

numeric_features as (
    select
        episodes.study,
        episodes.episode_id,
        episodes.age,
        {{ wardcast.diff_hours('episodes.arrived_at', 'episodes.anchor_at') }} as hours_in_hospital,
        coalesce(previous_stays.last_year_count, 0) as prior_admissions,
        coalesce(previous_icu_stays.last_year_count, 0) as prior_icu_stays,
        {{ wardcast.diff_hours('previous_stays.last_ended_at', 'episodes.anchor_at') }}
        / 24 as days_since_discharge
    from episodes
    left join previous_stays
        on episodes.study = previous_stays.study and episodes.episode_id = previous_stays.episode_id
    left join previous_icu_stays
        on episodes.study = previous_icu_stays.study and episodes.episode_id = previous_icu_stays.episode_id
),

numeric_rows as (
    {{ wardcast.unpivot_aggregates('numeric_features', ['study', 'episode_id'], [
        'age', 'hours_in_hospital', 'prior_admissions', 'prior_icu_stays', 'days_since_discharge'
    ]) }}
)

select study, episode_id, aggregate as variable, 'value' as aggregate, value from numeric_rows
{# A visit's care site is often its last ward, which would leak, so only a detail's care site is a feature. #}
{% for variable, column in [('sex', 'sex'), ('race', 'race'), ('ethnicity', 'ethnicity'), ('site', 'unit_name')] %}
union all
select study, episode_id, '{{ variable }}' as variable, 'is_' || {{ column }} as aggregate, 1 as value from episodes
where {{ column }} != 'unknown'
{% endfor %}
