-- Each source unit of each variable, with the counts of rows that were converted or rejected.
{{ config(alias='variable_units', schema=none, docs={'show': true}) }}

with units as (
    select distinct variable, unit_concept_id, unit_text, case when has_unit then from_unit end as read_as
    from {{ ref('wardcast_int_source_units') }}
),

counts as (
    select
        variable,
        unit_concept_id,
        unit_text,
        {{ wardcast.sum_counts('row_count') }} as source_rows,
        {{ wardcast.sum_counts('row_count', "coalesce(rejection_reason = 'copy', true)") }} as in_range,
        {{ wardcast.sum_counts('converted', "coalesce(rejection_reason = 'copy', true)") }} as converted,
        {{ wardcast.sum_counts('row_count', "rejection_reason = 'unknown_unit'") }} as unknown_unit,
        {{ wardcast.sum_counts('row_count', "rejection_reason = 'ambiguous_unit'") }} as ambiguous_unit
    from {{ ref('wardcast_int_measurement_counts') }}
    group by all
)

select counts.*, units.read_as, {{ wardcast.select_is_synthetic() }}
from counts
inner join units
    on counts.variable = units.variable
    and counts.unit_concept_id = units.unit_concept_id
    and counts.unit_text = units.unit_text
order by counts.variable asc, counts.source_rows desc
