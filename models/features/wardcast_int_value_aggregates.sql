-- The aggregates of each variable over each window, and over its recent period. Sums use exact decimals, so the result
-- does not depend on the number of threads.
{% set has_extended = wardcast.get_studies() | rejectattr('architecture', 'eq', 'paper') | list | length > 0 %}

with periods as (
    select false as is_recent
    {% if has_extended %}
    union all
    select true as is_recent
    {% endif %}
),

window_values as (
    select
        window_values.*,
        periods.is_recent,
        window_values.measured_at between window_values.day_starts_at and window_values.day_ends_at as is_in_day,
        {{ wardcast.diff_seconds('window_values.predict_at', 'window_values.measured_at') }} as seconds,
        {{ wardcast.cast_decimal('window_values.value') }} as decimal_value,
        {{ wardcast.cast_decimal_factor('window_values.value') }} as factor
    from {{ ref('wardcast_int_window_values') }} as window_values
    cross join periods
    where not periods.is_recent
        or (window_values.is_extended and window_values.measured_at >= window_values.recent_from)
),

sums as (
    select
        window_id,
        variable_id,
        is_recent,
        min(value) as min_value,
        max(value) as max_value,
        {{ wardcast.select_first_by('value', ['measured_at', 'row_id', 'value']) }} as first_value,
        {{ wardcast.select_last_by('value', ['measured_at', 'row_id', 'value']) }} as last_value,
        min(measured_at) as first_measured_at,
        max(available_at) as available_at,
        min(case when is_in_day then value end) as day_min,
        max(case when is_in_day then value end) as day_max,
        sum(case when is_in_day and measured_at >= urine_from then decimal_value end) as day_total,
        -- The five aggregates of architecture `paper` need none of these.
        {% for name, expression in {
            'first_second': 'min(seconds)', 'last_second': 'max(seconds)', 'sum_vv': 'sum(factor * factor)',
            'sum_t': 'sum(seconds)', 'sum_tt': 'sum(seconds * seconds)', 'sum_tv': 'sum(seconds * factor)',
        }.items() %}
        cast({{ expression if has_extended else 'null' }} as double) as {{ name }},
        {% endfor %}
        cast(count(*) as double) as value_count,
        cast(sum(decimal_value) as double) as sum_v
    from window_values
    group by window_id, variable_id, is_recent
)

-- `last` and `hours_since_last` are null for the recent period, where they would equal those of the whole window.
select
    sums.window_id,
    variables.variable,
    sums.is_recent,
    sums.min_value as min,
    sums.max_value as max,
    sums.first_value as first,
    case when not sums.is_recent then sums.last_value end as last,
    case when sums.min_value = sums.max_value then sums.min_value else sums.sum_v / sums.value_count end as mean,
    sums.value_count as count,
    case
        when sums.sum_vv is null then null
        when sums.min_value < sums.max_value
            then sqrt(greatest(sums.sum_vv - sums.sum_v * sums.sum_v / sums.value_count, 0) / (sums.value_count - 1))
        when sums.value_count > 1 then 0
    end as sd,
    case
        when coalesce(sums.first_second = sums.last_second, true) then null
        when sums.min_value = sums.max_value then 0
        else
            3600 * (sums.value_count * sums.sum_tv - sums.sum_t * sums.sum_v)
            / nullif(sums.value_count * sums.sum_tt - sums.sum_t * sums.sum_t, 0)
    end as slope,
    case when sums.value_count > 1 then sums.last_value - sums.first_value end as change,
    case when not sums.is_recent then -sums.last_second / 3600 end as hours_since_last,
    case when variables.is_output then sums.sum_v end as total,
    -- SAPS II reads these three.
    case when variables.is_saps2 then sums.day_min end as day_min,
    case when variables.is_saps2 then sums.day_max end as day_max,
    case when variables.variable = 'urine_output' then sums.day_total end as day_total,
    -- The test values_were_available_by_the_prediction reads these two.
    sums.first_measured_at,
    sums.available_at
from sums
inner join {{ ref('wardcast_int_variable_roles') }} as roles on sums.variable_id = roles.variable_id
inner join {{ ref('wardcast_variables') }} as variables on roles.variable = variables.variable
