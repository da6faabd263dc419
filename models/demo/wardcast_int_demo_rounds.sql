-- One row each time that a panel is charted, ordered or administered. Higher severity increases both the number of
-- panels and their frequency.
with parameters as (select * from {{ ref('wardcast_int_demo_parameters') }}),

stays as (select * from {{ ref('wardcast_int_demo_stays') }}),

segments as (select * from {{ ref('wardcast_int_demo_segments') }}),

panels as (select * from {{ ref('wardcast_seed_demo_panels') }}),

schedules as (
    select
        segments.*,
        panels.*,
        60 * if(segments.is_icu, panels.icu_every_hours, panels.ward_every_hours) as every_minutes,
        -- Panels with the same need share this draw, so that a ventilated patient also has blood gases.
        {{ wardcast.draw_uniform('need', 'stay_id, need') }} as need_draw,
        {{ wardcast.draw_uniform('swing', 'stay_id') }} as swing_phase
    from segments
    cross join panels
    where every_minutes is not null
),

slots as (
    select
        *,
        unnest(range(0, date_diff('minute', entered_at, left_at), every_minutes)) as due_minutes
    from schedules
),

timed as (
    select
        *,
        (segment_id * 100 + panel_id) * 10000 + due_minutes // every_minutes as round_id,
        entered_at + to_minutes(
            due_minutes + cast(ceil(90 * {{ wardcast.draw_uniform('minute', 'round_id') }}) as bigint)
        ) as done_at
    from slots
),

true_severities as (
    select
        timed.*,
        parameters.*,
        stays.race_concept_id,
        date_diff('minute', stays.admitted_at, timed.done_at) / 60 as hours_since_admission,
        exp(date_diff('minute', stays.discharged_at, timed.done_at) / 60 / parameters.turning_hours)
            as discharge_proximity,
        exp(date_diff('minute', timed.left_level_of_care_at, timed.done_at) / 60 / parameters.turning_hours)
            as transfer_proximity,
        stays.course + (stays.arrival - stays.course) * exp(-hours_since_admission / parameters.settling_hours)
        + parameters.swing * sin(2 * pi() * (hours_since_admission / parameters.swing_hours + timed.swing_phase))
        + if(stays.dies, parameters.decline * discharge_proximity, 0)
        - case
            when not timed.is_icu then parameters.recovery
            when timed.left_level_of_care_at < stays.discharged_at then parameters.recovery * transfer_proximity
            else 0
        end as true_severity
    from timed
    inner join stays on timed.stay_id = stays.stay_id
    cross join parameters
    where timed.done_at < least(timed.left_at, parameters.extract_ends_at)
),

-- Injected faults change the observed severity, and so what is charted and ordered. They never change an outcome.
observed_severities as (
    select
        *,
        {{ wardcast.has_demo_fault('biased_measurement') }} and race_concept_id = biased_race_concept_id as is_biased,
        {{ wardcast.has_demo_fault('practice_change') }} and year(done_at) = changed_year as is_changed,
        true_severity
        - if(is_biased, (1 - biased_slope) * greatest(true_severity - biased_ceiling, 0), 0)
        - if(is_changed, changed_relief, 0) as severity
    from true_severities
)

select
    round_id,
    segment_id,
    stay_id,
    person_id,
    panel,
    done_at,
    least(done_at + to_minutes(every_minutes), left_at) as next_due_at,
    severity,
    turnaround_minutes
from observed_severities
where not (is_changed and stops_in_changed_year)
    and ln(need_draw / (1 - need_draw)) < need_log_odds + need_per_severity * severity
    and (
        due_minutes = 0
        or {{ wardcast.draw_bernoulli_logit('repeat', 'round_id', 'repeat_log_odds + repeat_per_severity * severity') }}
    )
