-- Every row of a measured variable, converted to that variable's unit, with its availability time and any rejection
-- reason.
{{ config(materialized='wardcast_view') }}

with units as (select * from {{ ref('wardcast_int_measurement_units') }}),

codes as (
    {{ wardcast.select_built_in('coded_values') }}
),

concepts as (select distinct concept_id, variable, variable_id, is_ratio_input, is_in_sum, is_coded from units),

-- The flags are computed before the other joins, so that a query that filters on them converts only matching rows.
source_rows as (
    select
        records.*,
        concepts.* {{ wardcast.exclude_columns() }} (concept_id),
        duplicate_keys.key is not null as has_duplicate_key
    from {{ ref('wardcast_int_clinical_records') }} as records
    inner join concepts on records.concept_id = concepts.concept_id
    left join {{ ref('wardcast_int_duplicate_keys') }} as duplicate_keys
        on records.person_id = duplicate_keys.person_id
        and {{ wardcast.hash_measurement_key('records.person_id', 'concepts.variable_id', 'records.occurred_at') }}
        = duplicate_keys.key
    where records.source_table in ('measurement', 'observation')
),

-- A coded variable is read from its value concept or text. Sites number its levels in different ways.
converted as (
    select
        source_rows.* {{ wardcast.exclude_columns() }} (value),
        if(source_rows.is_coded, coalesce(by_concept.value, by_spelling.value), source_rows.value) as source_value,
        units.has_unit,
        units.from_unit is not null or source_rows.is_coded as is_known_unit,
        units.is_other_specimen,
        units.is_output,
        units.min_plausible,
        units.max_plausible,
        units.turnaround_minutes,
        special_values.is_ambiguous,
        special_values.is_missing_code,
        case
            when source_rows.is_coded then coalesce(by_concept.value, by_spelling.value)
            when units.has_unit then {{ wardcast.convert_unit('source_rows.value') }}
            else special_values.inferred_value
        end as value
    from source_rows
    inner join units
        on source_rows.concept_id = units.concept_id
        and source_rows.unit_concept_id = units.unit_concept_id
        and source_rows.unit_text = units.unit_text
    left join {{ ref('wardcast_int_special_values') }} as special_values
        on source_rows.concept_id = special_values.concept_id and source_rows.value = special_values.source_value
    left join codes as by_concept
        on source_rows.value_concept_id = by_concept.value_concept_id and source_rows.variable = by_concept.variable
    left join codes as by_spelling
        on case when source_rows.is_coded then lower(source_rows.value_text) end = by_spelling.spelling
        and source_rows.variable = by_spelling.variable
),

validated as (
    select
        * {{ wardcast.exclude_columns() }} (rejection_reason),
        case
            when rejection_reason is not null then rejection_reason
            when is_other_specimen then 'other_specimen'
            when value_status = 'cancelled' then 'cancelled'
            when source_value is null then 'no_value'
            when not {{ wardcast.is_finite('source_value') }} then 'not_finite'
            when is_missing_code and not is_coded then 'missing_code'
            when not is_known_unit then 'unknown_unit'
            when is_ambiguous and not has_unit then 'ambiguous_unit'
            when not coalesce(value between min_plausible and max_plausible, false) then 'implausible'
        end as rejection_reason
    from converted
)

select
    source_table,
    row_id,
    person_id,
    variable,
    variable_id,
    occurred_at as measured_at,
    occurred_by as measured_by,
    {{ wardcast.get_available_at() }} as available_at,
    case when rejection_reason is null or rejection_reason = 'implausible' then value end as value,
    is_date_only,
    resulted_at is not null as has_result_time,
    bound_operator,
    -- Outputs of two drains or catheters are separate, and neither a copy nor a correction of each other.
    if(is_output, coalesce(source_name, ''), '') as output_source,
    has_unit,
    unit_concept_id,
    unit_text,
    value != {{ wardcast.round_value('source_value') }} as is_converted,
    has_duplicate_key,
    is_in_sum,
    is_ratio_input,
    rejection_reason
from validated
