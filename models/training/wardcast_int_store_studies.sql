-- The storage path of each study's model, and the dictionary entries that are stored with it.
{% set rows = [] %}
{% for name, entry in wardcast.get_dictionary().items() %}
{% do rows.append({'variable': name, 'changes': tojson(wardcast.get_portable_entry(entry))}) %}
{% endfor %}

with studies as (select * from {{ ref('wardcast_studies') }}),

study_variables as (select * from {{ ref('wardcast_int_study_variables') }}),

sources as (select * from {{ ref('wardcast_int_variable_sources') }}),

concepts as (select * from {{ ref('wardcast_int_variable_concepts') }}),

built_in as (
    {{ wardcast.select_built_in('variables') }}
),

custom as (
    {{ wardcast.select_literal_rows(rows, {'variable': 'string', 'changes': 'json'}) }}
),

referenced as (
    select study, variable from study_variables
    union distinct
    select study, name as variable from {{ ref('wardcast_int_study_references') }}
    where kind in ('event', 'value')
),

-- A built-in variable also loses a concept when the site maps that concept to another variable.
remapped_concepts as (
    select variable, concept_id from ({{ wardcast.select_built_in('variable_concepts') }}) as built_in_concepts
    except
    select variable, concept_id from concepts
),

removals as (
    select variable, concept_id from remapped_concepts
    union distinct
    select variable, unnest(cast(changes -> 'remove_concepts' as bigint[])) as concept_id from custom
),

removed as (
    select variable, list(concept_id order by concept_id) as concept_ids from removals
    group by variable
),

inputs as (
    select referenced.study, sources.source as variable from referenced
    inner join sources on referenced.variable = sources.variable
),

required as (
    select study, variable from inputs
    union distinct
    select inputs.study, remapped_concepts.variable
    from inputs
    inner join concepts on inputs.variable = concepts.variable and not concepts.is_event
    inner join remapped_concepts on concepts.concept_id = remapped_concepts.concept_id
),

definitions as (
    select variable, json_group_object(field, value) as definition from {{ ref('wardcast_int_definitions') }}
    group by variable
),

entries as (
    select
        required.study,
        json_group_object(required.variable, json_object(
            'is_shipped', built_in.variable is not null,
            'definition', definitions.definition,
            'changes', json_merge_patch(
                coalesce(custom.changes, '{}'), json_object('remove_concepts', removed.concept_ids)
            )
        )) as entries
    from required
    inner join definitions on required.variable = definitions.variable
    left join built_in on required.variable = built_in.variable
    left join custom on required.variable = custom.variable
    left join removed on required.variable = removed.variable
    group by required.study
),

-- An event also matches descendant concepts if the source has `concept_ancestor`, so record which events do.
expanded as (
    select required.study, list(required.variable order by required.variable) as names
    from required
    inner join {{ ref('wardcast_variables') }} as variables on required.variable = variables.variable
    where variables.variable_group = 'event' and variables.has_descendants
        and (select source_extract.has_hierarchy from {{ ref('wardcast_int_extract') }} as source_extract)
    group by required.study
),

variable_lists as (
    select study, list(variable order by variable) as names from study_variables
    group by study
)

select
    studies.study,
    studies.settings,
    studies.is_synthetic,
    {{ wardcast.select_output_settings() }},
    {{ wardcast.quote_literal(flags.FULL_REFRESH is true) }} as is_full_refresh,
    json_object(
        'variables', variable_lists.names,
        'entries', coalesce(entries.entries, '{}'),
        'expanded', coalesce(expanded.names, [])
    ) as dictionary
from studies
left join variable_lists on studies.study = variable_lists.study
left join entries on studies.study = entries.study
left join expanded on studies.study = expanded.study
