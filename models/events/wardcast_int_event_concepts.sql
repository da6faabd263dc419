-- The concepts of each event, with their descendants when the source has `concept_ancestor`.
{% set removed = [] %}
{% for name, entry in wardcast.get_dictionary().items() %}
{% for concept_id in entry.remove_concepts %}
{% do removed.append({'variable': name, 'concept_id': concept_id}) %}
{% endfor %}
{% endfor %}

with concepts as (
    select * from {{ ref('wardcast_int_variable_concepts') }}
    where is_event
),

variables as (select * from {{ ref('wardcast_variables') }}),

hierarchy as (select * from {{ ref('wardcast_stg_omop__concept_ancestor') }}),

removed as (
    {{ wardcast.select_literal_rows(removed, {'variable': 'string', 'concept_id': 'bigint'}) }}
),

expanded_concepts as (
    select variable, concept_id from concepts
    union distinct
    select concepts.variable, hierarchy.descendant_concept_id as concept_id
    from concepts
    inner join variables on concepts.variable = variables.variable and variables.has_descendants
    inner join hierarchy on concepts.concept_id = hierarchy.ancestor_concept_id
    except
    select variable, concept_id from removed
),

-- An event with value concepts, such as a positive culture, needs one of those results.
results as (
    select variable, {{ wardcast.unnest_list('value_concepts') }} as value_concept_id
    from variables
)

select
    expanded_concepts.variable,
    expanded_concepts.concept_id,
    cast(results.value_concept_id as bigint) as value_concept_id
from expanded_concepts
left join results on expanded_concepts.variable = results.variable
