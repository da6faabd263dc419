-- The ground truth of each hospital stay, including events after the end of the extract. Severity is in standard
-- deviations. It starts at `arrival` and converges to `course`, which determines the outcomes.
with parameters as (select * from {{ ref('wardcast_int_demo_parameters') }}),

persons as (select * from {{ ref('wardcast_int_demo_people') }}),

candidates as (
    select
        persons.*,
        parameters.*,
        persons.person_id * 10 + unnest(generate_series(1, cast(parameters.most_admissions as integer))) as stay_id
    from persons
    cross join parameters
),

severities as (
    select
        *,
        {{ wardcast.draw_bernoulli('icu', 'stay_id', 'icu_share') }} as has_icu,
        {{ wardcast.draw_normal('arrival', 'stay_id') }} - if(has_icu, 0, ward_only_relief) as arrival,
        course_per_arrival * arrival + course_per_frailty * frailty
        + course_sd * {{ wardcast.draw_normal('course', 'stay_id') }} as course
    from candidates
),

outcomes as (
    select
        *,
        death_log_odds + death_per_course * course + chronic_log_odds as true_log_odds,
        later_per_course * course as later_log_odds,
        {{ wardcast.draw_bernoulli_logit('death', 'stay_id', 'true_log_odds') }} as dies,
        dies and has_icu and {{ wardcast.draw_bernoulli('icu_death', 'stay_id', 'icu_death_share') }} as dies_in_icu,
        has_icu and {{ wardcast.draw_bernoulli_logit('second_icu', 'stay_id', 'second_icu_log_odds + later_log_odds') }}
            as has_second_icu,
        not dies and stay_id % 10 < most_admissions
        and {{ wardcast.draw_bernoulli_logit('readmission', 'stay_id', 'readmission_log_odds + later_log_odds') }}
            as is_readmitted,
        not dies and not is_readmitted
        and {{ wardcast.draw_bernoulli_logit('later_death', 'stay_id', 'later_death_log_odds + later_log_odds') }}
            as dies_later,
        {{ wardcast.draw_bernoulli('emergency', 'stay_id', 'emergency_share') }} as is_emergency,
        has_icu and {{ wardcast.draw_bernoulli('ward_first', 'stay_id', 'ward_first_share') }} as has_ward_first,
        {{ wardcast.draw_bernoulli('transfer', 'stay_id', 'transfer_share') }} as has_transfer,
        icu_hours * exp(icu_hours_per_course * course) as median_icu_hours,
        ward_hours * exp(ward_hours_per_course * course) as median_ward_hours
    from severities
),

-- A route is the minutes spent at each step, 0 for a step that is skipped:
-- emergency department, ward, ICU, ICU after a transfer, ward, second ICU stay, last ward.
routes as (
    select
        *,
        if(has_icu, {{ wardcast.draw_minutes('icu_time', 'stay_id', 'median_icu_hours', 'icu_spread') }}, 0)
            as icu_minutes,
        if(has_transfer, cast(icu_minutes * {{ wardcast.draw_uniform('transfer_time', 'stay_id') }} as bigint), 0)
            as transferred_minutes,
        [
            if(is_emergency, {{ wardcast.draw_minutes('wait', 'stay_id', 'emergency_hours', 'time_spread') }}, 0),
            if(has_ward_first, {{ wardcast.draw_minutes('before', 'stay_id', 'ward_first_hours', 'time_spread') }}, 0),
            icu_minutes - transferred_minutes,
            transferred_minutes,
            if(has_second_icu, {{ wardcast.draw_minutes('between', 'stay_id', 'ward_hours', 'time_spread') }}, 0),
            if(has_second_icu, {{ wardcast.draw_minutes('again', 'stay_id', 'median_icu_hours', 'icu_spread') }}, 0),
            if(dies_in_icu, 0, {{ wardcast.draw_minutes('after', 'stay_id', 'median_ward_hours', 'time_spread') }})
        ] as route,
        cast(list_sum(route) as bigint) as stay_minutes,
        {{ wardcast.draw_minutes('home', 'stay_id', 'later_hours', 'later_spread') }} as home_minutes
    from outcomes
),

dated as (
    select
        *,
        first_admitted_at
        + to_minutes(cast(coalesce(sum(stay_minutes + home_minutes) over preceding_stays, 0) as bigint)) as admitted_at,
        admitted_at + to_minutes(stay_minutes) as discharged_at
    from routes
    window preceding_stays as (partition by person_id order by stay_id rows between unbounded preceding and 1 preceding)
    qualify coalesce(bool_and(is_readmitted) over preceding_stays, true)
)

select
    stay_id,
    person_id,
    race_concept_id,
    chronic_concept_id,
    arrival,
    course,
    route,
    is_emergency,
    admitted_at,
    discharged_at,
    discharged_at > extract_ends_at as is_open,
    dies,
    case
        when dies then discharged_at
        when dies_later then discharged_at + to_days(1) + to_minutes(home_minutes)
    end as died_at
from dated
where admitted_at <= extract_ends_at
