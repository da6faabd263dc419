-- Concepts that identify an ICU, an admission, a billing record and so on: the built-in concepts, the site's custom
-- concepts, and their descendants when the source has `concept_ancestor`.
{% set rows = [] %}
{% for role, concept_ids in wardcast.get_site_setting('concept_roles').items() %}
{% for concept_id in concept_ids %}
{% do rows.append({'role': role, 'concept_id': concept_id}) %}
{% endfor %}
{% endfor %}

with custom as (
    {{ wardcast.select_literal_rows(rows, {'role': 'string', 'concept_id': 'bigint'}) }}
),

direct_roles as (
    select role, concept_id from {{ ref('wardcast_seed_concept_roles') }}
    union distinct
    select role, concept_id from custom
)

select role, concept_id from direct_roles
union distinct
select direct_roles.role, hierarchy.descendant_concept_id as concept_id
from direct_roles
inner join {{ ref('wardcast_stg_omop__concept_ancestor') }} as hierarchy
    on direct_roles.concept_id = hierarchy.ancestor_concept_id
-- These two roles exclude descendants: billing types descend from type EHR, and arterial concepts descend from those of
-- any specimen.
where direct_roles.role not in ('bedside_diagnosis', 'any_specimen')
    and not (direct_roles.role = 'admission' and hierarchy.descendant_concept_id in (
        select short_stays.concept_id from direct_roles as short_stays
        where short_stays.role in ('emergency', 'short_stay')
    ))
