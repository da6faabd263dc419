-- The demographics, care site and arrival time of each candidate episode, as of its anchor.
with anchors as (
    select *, {{ wardcast.to_local('anchor_at') }} as local_anchor_at
    from {{ ref('wardcast_int_anchors') }}
),

persons as (select * from {{ ref('wardcast_int_persons') }}),

spans as (select * from {{ ref('wardcast_int_stay_visits') }}),

site_names as (select * from {{ ref('wardcast_int_care_sites') }}),

site_groups as (select * from {{ ref('wardcast_int_site_groups') }}),

units as (
    select anchors.study, anchors.episode_id, spans.care_site_id, spans.concept_id
    from anchors
    inner join spans
        on anchors.stay_id = spans.stay_id
        and spans.is_detail
        and anchors.anchor_at >= spans.started_at
        and anchors.predict_at >= spans.start_known_at
        and coalesce(anchors.anchor_at <= spans.end_known_at, true)
        and (spans.is_icu or anchors.icu_number is null)
    qualify row_number() over (
        partition by anchors.study, anchors.episode_id
        order by
            spans.started_at desc,
            {{ wardcast.order_nulls_last('spans.row_id, spans.care_site_id, spans.concept_id') }}
    ) = 1
),

-- The stay began with the first of its visits that was known to be an admission by the prediction.
arrivals as (
    select anchors.study, anchors.episode_id, anchors.person_id, anchors.anchor_at, min(spans.started_at) as arrived_at
    from anchors
    inner join spans
        on anchors.stay_id = spans.stay_id and not spans.is_detail and anchors.predict_at >= spans.admission_known_at
    group by all
),

-- Emergency care is often a separate visit, which ends up to six hours before the admission.
emergencies as (
    select arrivals.study, arrivals.episode_id, min(visits.started_at) as started_at
    from arrivals
    inner join {{ ref('wardcast_int_visits') }} as visits
        on arrivals.person_id = visits.person_id
        and visits.is_emergency
        and arrivals.anchor_at >= visits.started_at
        and coalesce(visits.end_known_at, visits.started_at) >= {{ wardcast.add_hours('arrivals.arrived_at', -6) }}
    group by all
),

with_age as (
    select
        anchors.*,
        persons.* {{ wardcast.exclude_columns() }} (person_id),
        persons.person_id is not null as is_known_person,
        year(anchors.local_anchor_at) - persons.birth_year - case
            when month(anchors.local_anchor_at) * 100 + day(anchors.local_anchor_at) < persons.birthday then 1 else 0
        end as age_years
    from anchors
    left join persons on anchors.person_id = persons.person_id
)

select
    with_age.study,
    with_age.episode_id,
    with_age.is_known_person,
    case when with_age.age_years between 0 and 125 then cast(with_age.age_years as integer) end as age,
    coalesce(with_age.sex, 'unknown') as sex,
    coalesce(with_age.race, 'unknown') as race,
    coalesce(with_age.ethnicity, 'unknown') as ethnicity,
    cast(year(with_age.local_anchor_at) as integer) as year,
    coalesce(unit_names.name, 'concept ' || nullif(units.concept_id, 0)) as unit_name,
    coalesce(nullif(units.care_site_id, 0), visits.care_site_id) as site_id,
    coalesce(unit_names.name, visit_names.name, 'concept ' || nullif(units.concept_id, 0), 'unknown') as site,
    coalesce(unit_groups.site_group, visit_groups.site_group) as site_group,
    arrivals.arrived_at,
    least(arrivals.arrived_at, emergencies.started_at) as presented_at,
    emergencies.started_at is not null as is_emergency
from with_age
left join arrivals on with_age.study = arrivals.study and with_age.episode_id = arrivals.episode_id
left join emergencies on with_age.study = emergencies.study and with_age.episode_id = emergencies.episode_id
left join units on with_age.study = units.study and with_age.episode_id = units.episode_id
left join spans as visits on with_age.visit_occurrence_id = visits.visit_occurrence_id and not visits.is_detail
left join site_names as unit_names on units.care_site_id = unit_names.care_site_id
left join site_names as visit_names on visits.care_site_id = visit_names.care_site_id
left join site_groups as unit_groups
    on with_age.study = unit_groups.study and units.care_site_id = unit_groups.care_site_id
left join site_groups as visit_groups
    on with_age.study = visit_groups.study and visits.care_site_id = visit_groups.care_site_id
