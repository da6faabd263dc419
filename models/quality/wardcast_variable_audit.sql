-- Row counts and result delays of each measured variable, across the whole extract.
{{ config(alias='variable_audit', schema=none, docs={'show': true}) }}

{% set usable = 'counts.rejection_reason is null' %}
{% set totals = {
    'source_rows': ('row_count', 'true'),
    'usable': ('row_count', usable),
    'converted': ('converted', usable),
    'unit_assumed': ('row_count', usable ~ ' and not counts.has_unit'),
    'bounds': ('bounds', usable),
    'implausible': ('row_count', "counts.rejection_reason = 'implausible'"),
    'missing_code': ('row_count', "counts.rejection_reason = 'missing_code'"),
    'unknown_unit': ('row_count', "counts.rejection_reason = 'unknown_unit'"),
    'ambiguous_unit': ('row_count', "counts.rejection_reason = 'ambiguous_unit'"),
    'copies': ('row_count', "counts.rejection_reason = 'copy'"),
    'corrected': ('corrected', usable),
    'date_only': ('date_only', usable),
    'result_time_recorded': ('row_count', usable ~ ' and counts.delay_seconds is not null'),
    'result_time_assumed': ('row_count', usable ~ ' and counts.delay_seconds is null'),
} %}

with variables as (
    select * from {{ ref('wardcast_variables') }}
    where variable_group in ('vital', 'laboratory')
),

counts as (select * from {{ ref('wardcast_int_measurement_counts') }}),

delays as (
    select
        variable,
        delay_seconds / 60 as minutes,
        sum(sum(row_count)) over (partition by variable order by delay_seconds) as cumulative_count,
        sum(sum(row_count)) over (partition by variable) as total_count
    from counts
    where rejection_reason is null and delay_seconds is not null
    group by variable, delay_seconds
),

-- Each quantile is interpolated linearly between two adjacent rows.
quantiles as (
    select
        variable,
        {% for name, quantile in [('median', '5e-1'), ('p90', '9e-1')] %}
        {% set row_position = quantile ~ ' * (total_count - 1)' %}
        min(minutes) filter (where cumulative_count > floor({{ row_position }})) * min(1 - ({{ row_position }}) % 1)
        + min(minutes) filter (where cumulative_count > ceil({{ row_position }})) * min(({{ row_position }}) % 1)
            as {{ name }}_delay_minutes{{ ',' if not loop.last }}
        {% endfor %}
    from delays
    group by variable
)

select
    variables.variable,
    variables.unit,
    {% for name, (column, condition) in totals.items() %}
    {{ wardcast.sum_counts('counts.' ~ column, condition) }} as {{ name }},
    {% endfor %}
    variables.turnaround_minutes as assumed_delay_minutes,
    min(quantiles.median_delay_minutes) as median_delay_minutes,
    min(quantiles.p90_delay_minutes) as p90_delay_minutes,
    {{ wardcast.select_is_synthetic() }}
from variables
left join counts on variables.variable = counts.variable
left join quantiles on variables.variable = quantiles.variable
group by variables.variable, variables.unit, variables.turnaround_minutes
order by variables.variable
