-- Measurements that share their person, variable and time with another, classified as copies, superseded values or
-- current values.
{% set sample_key = ['person_id', 'variable', 'measured_at', 'output_source'] %}

with records as (
    select * from {{ ref('wardcast_int_measurement_records') }}
    where has_duplicate_key and coalesce(rejection_reason = 'cancelled', true)
),

results as (
    select * from records
    where rejection_reason is null
),

-- Two date-only results may be two samples, so a correction or cancellation requires a time of day.
replacements as (
    select
        {% for column in sample_key + ['source_table', 'row_id', 'value', 'available_at'] %}
        results.{{ column }},
        {% endfor %}
        min(later.available_at) as replaced_at
    from results
    inner join records as later
        on not results.is_date_only and not later.is_date_only
        {% for column in sample_key %}
        and results.{{ column }} = later.{{ column }}
        {% endfor %}
    where case
        when later.rejection_reason = 'cancelled' then {{ wardcast.is_cancelled_by('results', 'later') }}
        else
            results.has_result_time and later.has_result_time
            and results.available_at < later.available_at and results.value != later.value
    end
    group by all
),

versions as (
    select
        results.*,
        replacements.replaced_at,
        -- Equal date-only outputs are separate measurements, not copies.
        case when results.is_date_only and variables.is_output then results.row_id end as output_id
    from results
    left join {{ ref('wardcast_variables') }} as variables on results.variable = variables.variable
    left join replacements
        on results.source_table = replacements.source_table
        {% for column in sample_key + ['row_id', 'value', 'available_at'] %}
        and results.{{ column }} = replacements.{{ column }}
        {% endfor %}
)

-- A value that is replaced and later restored has two versions. Among copies, one with a result time takes precedence.
select
    * {{ wardcast.exclude_columns() }} (output_id),
    row_number() over same_value > 1 and (
        lag(replaced_at) over same_value is not distinct from replaced_at
        or (not has_result_time and first_value(has_result_time) over same_value)
    ) as is_copy
from versions
window same_value as (
    partition by {{ sample_key | join(', ') }}, value, output_id
    order by
        has_result_time desc, replaced_at asc nulls last, available_at asc, bound_operator asc nulls last,
        row_id asc, source_table asc, unit_concept_id asc, unit_text asc
)
