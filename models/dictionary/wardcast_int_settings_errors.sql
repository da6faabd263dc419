-- Validation errors in the settings that can be detected only against the dictionary. Any row stops the build.
{{ config(post_hook="{{ wardcast.raise_listed_errors(this) }}") }}

{% set stored_fields = [] %}
{% for study, model_metadata in wardcast.read_stored_metadata().items() %}
{% for name, entry in model_metadata.dictionary.entries.items() %}
{% for field, value in entry.definition.items() %}
{% do stored_fields.append({'study': study, 'variable': name, 'field': field, 'value': value}) %}
{% endfor %}
{% endfor %}
{% endfor %}

with variables as (select * from {{ ref('wardcast_variables') }}),

study_refs as (
    select study_refs.*, settings.architecture
    from {{ ref('wardcast_int_study_references') }} as study_refs
    inner join {{ ref('wardcast_int_study_settings') }} as settings on study_refs.study = settings.study
    where not settings.is_grid_point
),

concepts as (select * from {{ ref('wardcast_int_variable_concepts') }}),

conversions as (select * from {{ ref('wardcast_int_conversions') }}),

inputs as (select * from {{ ref('wardcast_int_variable_inputs') }}),

built_in as (
    {{ wardcast.select_built_in('variables') }}
),

stored_fields as (
    {{ wardcast.select_literal_rows(stored_fields, {
        'study': 'string', 'variable': 'string', 'field': 'string', 'value': 'string',
    }) }}
),

model_errors as (
    select
        'studies.' || stored_fields.study || '.use_model needs dictionary.' || stored_fields.variable
        || '.' || definitions.field || ' to be ' || stored_fields.value
        || ', as in training, not ' || definitions.value || '.' as validation_error
    from stored_fields
    inner join {{ ref('wardcast_int_definitions') }} as definitions
        on stored_fields.variable = definitions.variable and stored_fields.field = definitions.field
    -- Compare numerically where possible, because engines format the same number differently.
    where coalesce(
        try_cast(stored_fields.value as double) != try_cast(definitions.value as double),
        stored_fields.value != definitions.value
    )
),

-- A stored model's feature may have no concepts at this site. A variable that defines the anchor, outcome or cohort
-- must have some, because its absence would be read as "no event".
optional_variables as (
    select variable from stored_fields
    except
    select sources.source
    from study_refs
    inner join {{ ref('wardcast_int_variable_sources') }} as sources on study_refs.name = sources.variable
    where study_refs.kind in ('event', 'value')
),

study_errors as (
    select
        'studies.' || study_refs.study || ': ' || study_refs.setting
        || ' names "' || study_refs.name || '", which ' || case
            when variables.variable is null then 'is not in the dictionary.'
            when study_refs.kind = 'event' and variables.variable_group != 'event'
                then 'is not an event: its group is ' || variables.variable_group || '.'
            when study_refs.kind = 'value'
                and (variables.variable_group in ('event', 'context') or variables.operation = 'ratio')
                then 'is not a measured value: it is an event, a context variable or a ratio.'
            when study_refs.setting in ('variables', 'add_variables') and study_refs.architecture = 'paper'
                and variables.variable_group in ('event', 'context')
                and study_refs.study not in (select stored_fields.study from stored_fields)
                then 'architecture paper cannot use. Remove it, or set architecture to extended.'
        end as validation_error
    from study_refs
    left join variables on study_refs.name = variables.variable
    where study_refs.kind != 'care_site'
),

entry_errors as (
    select
        'dictionary.' || variables.variable || case
            when not {{ wardcast.matches_regex('variables.variable', '[a-z][a-z0-9]*(_[a-z0-9]+)*') }}
                then ' must be named in lower-case letters, digits and single underscores.'
            when variables.variable_group is null then ' is not a built-in entry, so it needs a group.'
            when variables.unit != built_in.unit
                or (built_in.variable_group = 'context' and variables.variable_group != 'context')
                then ' must keep its built-in unit and group. Set site_unit for rows that have no unit.'
            when variables.variable_group = 'derived' and coalesce(variables.operation, '') not in ('either', 'ratio')
                then ' needs operation either or ratio. Operation sum requires group vital or laboratory.'
            when variables.variable_group != 'derived' and variables.operation in ('either', 'ratio')
                then ' must be in group derived, because its operation is ' || variables.operation || '.'
            when variables.operation is not null and variables.inputs is null
                then ' needs inputs, because its operation is ' || variables.operation || '.'
            when variables.operation = 'ratio' and not {{ wardcast.matches_regex('variables.inputs', '[^|]*[|][^|]*') }}
                then ' needs two inputs for operation ratio, not "' || variables.inputs || '".'
            when variables.variable_group in ('derived', 'context') then null
            when built_in.variable is null and variables.operation is null
                and variables.variable not in (select optional_variables.variable from optional_variables)
                and variables.variable not in (select concepts.variable from concepts) then ' needs concepts.'
            when variables.variable_group = 'event' then null
            when variables.unit is null or coalesce(variables.min_plausible >= variables.max_plausible, true)
                then ' needs a unit, and a min that is less than its max.'
            when variables.site_unit is not null
                and variables.variable not in (
                    select conversions.variable from conversions
                    where conversions.is_site_unit
                )
                then '.site_unit is neither its unit nor one of its conversions: "' || variables.site_unit || '".'
        end as validation_error
    from variables
    left join built_in on variables.variable = built_in.variable
),

input_errors as (
    select
        'dictionary.' || inputs.variable || '.inputs contains "' || inputs.input
        || '", which is not a valid input of operation ' || inputs.operation || '.' as validation_error
    from inputs
    left join variables on inputs.input = variables.variable
    where not coalesce(
        (
            variables.variable_group in ('vital', 'laboratory')
            and (variables.operation is null or inputs.operation != 'sum')
        )
        or (variables.operation = 'either' and inputs.operation = 'ratio'), false
    )
),

concept_errors as (
    select
        'dictionary: concept ' || concept_id || ' is mapped to more than one measured variable, including '
        || min(variable) || ' and ' || max(variable) || '.' as validation_error
    from concepts
    where not is_event
    group by concept_id
    having count(*) > 1
),

all_errors as (
    select validation_error from model_errors
    union all
    select validation_error from study_errors
    union all
    select validation_error from entry_errors
    union all
    select validation_error from input_errors
    union all
    select validation_error from concept_errors
)

select validation_error from all_errors
where validation_error is not null
