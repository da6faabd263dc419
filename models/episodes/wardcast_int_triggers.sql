-- One row each time that a study's anchor or outcome event occurred, or that a value crossed its threshold.
with study_refs as (
    select * from {{ ref('wardcast_int_study_references') }}
    where setting in ('anchor', 'outcome')
),

inputs as (select * from {{ ref('wardcast_int_variable_inputs') }}),

measurements as (select * from {{ ref('wardcast_int_measurements') }}),

events as (select * from {{ ref('wardcast_int_events') }}),

thresholds as (
    select study_refs.*, coalesce(inputs.input, study_refs.name) as variable
    from study_refs
    left join inputs on study_refs.name = inputs.variable and inputs.operation = 'either'
    where study_refs.kind = 'value'
)

select
    thresholds.study,
    thresholds.setting,
    measurements.person_id,
    measurements.measured_at as occurred_at,
    measurements.measured_by as occurred_by,
    measurements.available_at,
    cast(null as bigint) as billed_stay_id,
    false as is_billing
from thresholds
inner join measurements on thresholds.variable = measurements.variable
-- A censored value, such as `>5`, crosses a threshold only if every value that it allows does.
where case measurements.bound_operator
    when '>' then measurements.value >= thresholds.over_limit
    when '>=' then measurements.value > thresholds.over_limit
    when '<' then measurements.value <= thresholds.under_limit
    when '<=' then measurements.value < thresholds.under_limit
    else measurements.value > thresholds.over_limit or measurements.value < thresholds.under_limit
end
-- An anchor uses every value that was current at some time. An outcome uses only final values.
and (
    measurements.replaced_at is null
    or (thresholds.setting = 'anchor' and measurements.available_at < measurements.replaced_at)
)
union all
select
    study_refs.study,
    study_refs.setting,
    events.person_id,
    events.occurred_at,
    events.occurred_by,
    events.available_at,
    events.billed_stay_id,
    events.is_billing
from study_refs
inner join events on study_refs.name = events.variable
where study_refs.kind = 'event'
    and (events.replaced_at is null or (study_refs.setting = 'anchor' and events.available_at < events.replaced_at))
