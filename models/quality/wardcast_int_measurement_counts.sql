-- Row counts of measured variables, grouped by every column that an audit needs, so that the source is scanned once.

with measurements as (
    select *, {{ wardcast.get_latest_instant('measured_at', 'measured_by') }} as latest_measured_at
    from {{ ref('wardcast_int_deduplicated_measurements') }}
),

windows as (
    select person_id, window_start_at, max(predict_at) as predict_at from {{ ref('wardcast_int_episode_windows') }}
    where not is_untimed and not is_grid_point
    group by all
),

-- Each person's timeline as disjoint intervals, each with the latest `predict_at` of the windows that start by it.
intervals as (
    select
        person_id,
        window_start_at as starts_at,
        coalesce(lead(window_start_at) over preceding_windows, timestamp '9999-01-01') as ends_at,
        max(predict_at) over preceding_windows as last_predict_at
    from windows
    window preceding_windows as (partition by person_id order by window_start_at)
),

selected as (
    select distinct sources.source as variable
    from {{ ref('wardcast_int_study_variables') }} as selected
    inner join {{ ref('wardcast_int_variable_sources') }} as sources on selected.variable = sources.variable
),

variables as (
    select variable, min_plausible, max_plausible, variable in (select selected.variable from selected) as is_selected
    from {{ ref('wardcast_variables') }}
)

select
    measurements.source_table,
    measurements.variable,
    measurements.has_unit,
    measurements.unit_concept_id,
    measurements.unit_text,
    measurements.rejection_reason,
    case
        when measurements.rejection_reason is not null then measurements.rejection_reason
        when not variables.is_selected then 'variable_not_chosen'
        when not coalesce(measurements.measured_at <= intervals.last_predict_at, false) then 'outside_every_window'
        when measurements.available_at > intervals.last_predict_at then 'available_after_prediction'
        when measurements.replaced_at <= intervals.last_predict_at then 'corrected'
        else 'used'
    end as disposition,
    case when measurements.has_result_time
        then {{ wardcast.diff_seconds('measurements.measured_at', 'measurements.available_at') }}
    end as delay_seconds,
    count(*) as row_count,
    count(*) filter (where measurements.is_converted) as converted,
    count(*) filter (where measurements.bound_operator is not null) as bounds,
    count(*) filter (where measurements.is_date_only) as date_only,
    count(measurements.replaced_at) as corrected,
    count(measurements.value) as with_value,
    count(*) filter (where measurements.value < variables.min_plausible) as below_min_count,
    count(*) filter (where measurements.value > variables.max_plausible) as above_max_count
from measurements
inner join variables on measurements.variable = variables.variable
left join intervals
    on measurements.person_id = intervals.person_id
    and measurements.latest_measured_at >= intervals.starts_at
    and measurements.latest_measured_at < intervals.ends_at
group by all
