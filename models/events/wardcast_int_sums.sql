-- Sums of components measured at one time, such as the Glasgow coma score. A sum is available once all its components
-- are, changes when one is corrected or cancelled, and is superseded by a charted total.
with inputs as (
    select *, count(*) over (partition by variable) as component_count
    from (
        select *, input in (select units.variable from {{ ref('wardcast_int_source_units') }} as units) as is_charted
        from {{ ref('wardcast_int_variable_inputs') }}
    ) as all_inputs
    where operation = 'sum'
    -- If no component is charted, the source is not scanned.
    qualify bool_or(is_charted) over (partition by variable)
),

variables as (select * from {{ ref('wardcast_variables') }}),

measurements as (
    select * from {{ ref('wardcast_int_deduplicated_measurements') }}
    where rejection_reason is null
        and is_in_sum
        and exists (select 1 from inputs)
        and person_id in (select patients.person_id from {{ ref('wardcast_int_patients') }} as patients)
),

components as (
    select
        inputs.variable,
        inputs.input,
        inputs.component_count,
        measurements.* {{ wardcast.exclude_columns() }} (variable)
    from measurements
    inner join inputs on measurements.variable = inputs.input
),

-- `replaced_at` is a change time too, because the replacing row may be a copy, which `components` excludes.
changes as (
    select person_id, variable, measured_at, available_at from components
    union distinct
    select person_id, variable, measured_at, replaced_at as available_at from components
    where replaced_at is not null
),

current_components as (
    select
        changes.person_id,
        changes.variable,
        changes.measured_at,
        changes.available_at,
        components.input,
        components.component_count,
        {{ wardcast.select_last_by('components.value', ['components.row_id', 'components.value']) }} as value,
        max(components.row_id) as row_id,
        max(components.measured_by) as measured_by,
        case when count(components.replaced_at) = count(*) then max(components.replaced_at) end as replaced_at,
        -- A day may have several assessments, and date-only components cannot be matched to one of them.
        bool_or(components.is_date_only) and min(components.value) < max(components.value) as is_unpaired
    from changes
    inner join components
        on changes.person_id = components.person_id
        and changes.variable = components.variable
        and changes.measured_at = components.measured_at
        and changes.available_at >= components.available_at
        and coalesce(changes.available_at < components.replaced_at, true)
    group by all
),

totals as (
    select
        person_id,
        variable,
        measured_at,
        available_at,
        cast(sum({{ wardcast.cast_decimal('value') }}) as double) as value,
        max(row_id) as row_id,
        max(measured_by) as measured_by,
        min(replaced_at) as component_replaced_at
    from current_components
    group by all
    having count(*) = min(component_count) and not bool_or(is_unpaired)
),

charted as (
    select person_id, variable, measured_at, min(available_at) as available_at from measurements
    where variable in (select inputs.variable from inputs)
    group by all
),

versions as (
    select
        totals.* {{ wardcast.exclude_columns() }} (component_replaced_at),
        least(
            totals.component_replaced_at,
            charted.available_at,
            lead(totals.available_at) over (
                partition by totals.person_id, totals.variable, totals.measured_at order by totals.available_at
            )
        ) as replaced_at
    from totals
    left join charted
        on totals.person_id = charted.person_id
        and totals.variable = charted.variable
        and totals.measured_at = charted.measured_at
)

select versions.*
from versions
inner join variables on versions.variable = variables.variable
where coalesce(versions.available_at < versions.replaced_at, true)
    and versions.value between variables.min_plausible and variables.max_plausible
