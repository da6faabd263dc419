-- The source values of each concept that need more than a unit conversion: missing-value codes, and values with no
-- unit. A value with no unit is converted from the only candidate unit that makes it plausible.
with variables as (select * from {{ ref('wardcast_variables') }}),

units as (
    select units.*, variables.min_plausible, variables.max_plausible, variables.missing_codes
    from {{ ref('wardcast_int_source_units') }} as units
    inner join variables on units.variable = variables.variable
),

without_unit as (
    select distinct source_rows.concept_id, source_rows.value
    from {{ ref('wardcast_stg_clinical_rows') }} as source_rows
    inner join units
        on source_rows.concept_id = units.concept_id
        and source_rows.unit_concept_id = units.unit_concept_id
        and source_rows.unit_text = units.unit_text
    where not units.has_unit and units.unit_rank = 1
),

candidates as (
    select
        without_unit.concept_id,
        without_unit.value as source_value,
        {{ wardcast.convert_unit('without_unit.value') }} as value
    from without_unit
    inner join units on without_unit.concept_id = units.concept_id and not units.has_unit
    where {{ wardcast.convert_unit('without_unit.value') }} between units.min_plausible and units.max_plausible
),

inferred_values as (
    select concept_id, source_value, min(value) as inferred_value, min(value) < max(value) as is_ambiguous
    from candidates
    group by all
),

listed_codes as (select concept_id, {{ wardcast.unnest_list("nullif(missing_codes, '')") }} as code from units),

codes as (select distinct concept_id, cast(code as double) as source_value, true as is_missing_code from listed_codes)

select concept_id, source_value, inferred_values.inferred_value, inferred_values.is_ambiguous, codes.is_missing_code
from inferred_values
full join codes using (concept_id, source_value) -- noqa: ST07
