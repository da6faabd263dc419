-- The measurements of each panel occurrence, with the data errors of a real export.
with parameters as (select * from {{ ref('wardcast_int_demo_parameters') }}),

stays as (select * from {{ ref('wardcast_int_demo_stays') }}),

rounds as (select * from {{ ref('wardcast_int_demo_rounds') }}),

variables as (select * from {{ ref('wardcast_seed_demo_measures') }}),

-- The baseline of each variable in each stay, at average severity. Variables of one organ are correlated.
baselines as (
    select
        stays.stay_id,
        variables.*,
        if(variables.is_log_scale, ln(variables.typical), variables.typical)
        + variables.per_severity * parameters.organ_sd * {{ wardcast.draw_normal('organ', 'stay_id, organ') }}
        + variables.stay_sd * {{ wardcast.draw_normal('baseline', 'stay_id, measure_id') }} as baseline,
        variables.other_unit is not null
        and {{ wardcast.draw_bernoulli('other_unit', 'stay_id, measure_id', 'other_unit_share') }} as in_other_unit
    from stays
    cross join variables
    cross join parameters
),

orders as (
    select
        rounds.*,
        rounds.done_at + to_minutes(cast(
            {{ wardcast.draw_minutes('turnaround', 'round_id', 'turnaround_minutes / 60', 'time_spread') }}
            * if(
                {{ wardcast.draw_bernoulli('late', 'round_id', 'late_result_share') }}, parameters.late_result_factor, 1
            )
            as bigint
        )) as resulted_at,
        resulted_at is not null
        and {{ wardcast.draw_uniform('untimed', 'round_id') }} >= parameters.untimed_result_share as is_timed,
        {{ wardcast.draw_uniform('unlinked', 'round_id') }} >= parameters.unlinked_share as is_linked
    from rounds
    cross join parameters
),

measurements as (
    select
        orders.*,
        baselines.* exclude (stay_id, panel), -- noqa: RF02
        orders.round_id * 100 + baselines.measure_id as base_id,
        baselines.baseline + baselines.per_severity * orders.severity
        + baselines.noise_sd * {{ wardcast.draw_normal('noise', 'base_id') }} as scaled_value,
        {{ wardcast.draw_uniform('flaw', 'base_id') }} as error_draw
    from orders
    inner join baselines on orders.stay_id = baselines.stay_id and orders.panel = baselines.panel
),

with_errors as (
    select
        measurements.*,
        parameters.*,
        if(measurements.is_log_scale, exp(measurements.scaled_value), measurements.scaled_value) as true_value,
        case
            when measurements.error_draw < parameters.implausible_share / 2 then 'missing_code'
            when measurements.error_draw < parameters.implausible_share then 'impossible'
            when measurements.error_draw < parameters.implausible_share + parameters.duplicate_share then 'duplicate'
            when measurements.is_timed and measurements.error_draw > 1 - parameters.corrected_share then 'corrected'
            else 'none'
        end as error_type
    from measurements
    cross join parameters
),

-- A duplicate's second entry has no result time. A correction's second entry has the right value, later.
entries as (
    select
        *,
        unnest(if(error_type in ('duplicate', 'corrected'), [1, 2], [1])) as entry
    from with_errors
),

reported as (
    select
        *,
        true_value * if(error_type = 'corrected' and entry = 1, correction_factor, 1) as entered_value,
        round(least(greatest(entered_value, lowest), highest), decimals) as usual_unit_value,
        resulted_at
        + to_minutes(if(error_type = 'corrected' and entry = 2, cast(correction_minutes as bigint), 0)) as entered_at
    from entries
)

select
    base_id * 10 + entry as measurement_id,
    person_id,
    concept_id as measurement_concept_id,
    cast(done_at as date) as measurement_date,
    done_at as measurement_datetime,
    if(is_timed and not (error_type = 'duplicate' and entry = 2), entered_at, null) as available_datetime,
    if(resulted_at is null, 32817, 32856) as measurement_type_concept_id, -- EHR; Lab
    if(is_censored and entered_value < lowest, 4171756, null) as operator_concept_id, -- less than
    case
        when error_type = 'missing_code' then -1
        when error_type = 'impossible' then 99999
        when in_other_unit then round(usual_unit_value * other_factor + other_offset, 2)
        else usual_unit_value
    end as value_as_number,
    if(in_other_unit, other_unit_concept_id, unit_concept_id) as unit_concept_id,
    if(is_linked, stay_id, null) as visit_occurrence_id,
    variable as measurement_source_value,
    if(in_other_unit, other_unit, unit) as unit_source_value
from reported
where coalesce(entered_at, done_at) <= extract_ends_at
