-- The conversion of each combination of concept and unit in the source, with one row per candidate unit.
with concepts as (
    select * from {{ ref('wardcast_int_variable_concepts') }}
    where not is_event
),

unit_names as (select * from {{ ref('wardcast_int_unit_names') }}),

conversions as (select * from {{ ref('wardcast_int_conversions') }}),

combinations as (
    select distinct concept_id, unit_concept_id, unit_text from {{ ref('wardcast_stg_clinical_rows') }}
    where source_table in ('measurement', 'observation')
),

-- A concept in the site's custom dictionary always maps to its variable, whatever its specimen.
mapped as (
    select
        concepts.variable,
        combinations.*,
        {{ wardcast.has_role('combinations.concept_id', 'any_specimen') }} and not concepts.is_custom as is_any_specimen
    from combinations
    inner join concepts on combinations.concept_id = concepts.concept_id
),

-- A known unit concept takes precedence over `unit_text`, which may predate a conversion. The unit `none` means that
-- the row has no unit. An unrecognised concept or text is an unknown unit.
resolved as (
    select
        mapped.*,
        mapped.is_any_specimen and not bool_and(mapped.is_any_specimen) over (partition by mapped.variable)
            as is_other_specimen,
        coalesce(by_concept.unit != 'none', mapped.unit_concept_id != 0)
        or coalesce(by_spelling.unit != 'none', mapped.unit_text != '') as has_unit,
        coalesce(nullif(by_concept.unit, 'none'), by_spelling.unit) as unit
    from mapped
    left join unit_names as by_concept on mapped.unit_concept_id = by_concept.concept_id
    left join unit_names as by_spelling on {{ wardcast.normalize_unit('mapped.unit_text') }} = by_spelling.spelling
),

-- For a row with no unit, the candidate is `site_unit` or, if that is unset, every unit with `is_assumable`.
assumable as (
    select
        *,
        if(bool_or(is_site_unit) over (partition by variable), is_site_unit, is_assumable) as is_candidate
    from conversions
),

-- Units that give the same number, such as mmol/L and mEq/L for sodium, are one candidate.
candidates as (
    select
        resolved.variable,
        resolved.concept_id,
        resolved.unit_concept_id,
        resolved.unit_text,
        resolved.has_unit,
        resolved.is_any_specimen,
        resolved.is_other_specimen,
        assumable.subtract,
        assumable.multiply_by,
        assumable.divide_by,
        min(assumable.from_unit) as from_unit
    from resolved
    left join assumable
        on resolved.variable = assumable.variable
        and if(resolved.has_unit, resolved.unit = assumable.from_unit, assumable.is_candidate)
    group by all
)

select *, row_number() over (partition by concept_id, unit_concept_id, unit_text order by from_unit) as unit_rank
from candidates
