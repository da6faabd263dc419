-- The concepts of each variable. A concept that the site maps to a measured variable is removed from the built-in
-- variable that had it.
{% set rows = [] %}
{% for name, entry in wardcast.get_dictionary().items() %}
{% for concept_id in entry.concepts + entry.remove_concepts %}
{% do rows.append({'variable': name, 'concept_id': concept_id, 'is_removed': concept_id in entry.remove_concepts}) %}
{% endfor %}
{% endfor %}

with built_in as (
    {{ wardcast.select_built_in('variable_concepts') }}
),

variables as (select * from {{ ref('wardcast_variables') }}),

custom as (
    {{ wardcast.select_literal_rows(rows, {'variable': 'string', 'concept_id': 'bigint', 'is_removed': 'boolean'}) }}
),

all_mappings as (
    select variable, concept_id, false as is_custom, false as is_removed from built_in
    union all
    select variable, concept_id, true as is_custom, is_removed from custom
),

mappings as (
    select
        all_mappings.variable,
        all_mappings.concept_id,
        variables.variable_group = 'event' as is_event,
        bool_or(all_mappings.is_custom) as is_custom
    from all_mappings
    inner join variables on all_mappings.variable = variables.variable
    group by all
    having not bool_or(all_mappings.is_removed)
)

select mappings.variable, mappings.concept_id, mappings.is_event, mappings.is_custom
from mappings
where mappings.is_custom or mappings.is_event or not exists (
    select 1 from mappings as overrides
    where overrides.concept_id = mappings.concept_id and overrides.is_custom and not overrides.is_event
)
