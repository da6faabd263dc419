-- The identifiers of each unit in a source: one row per spelling, and one per concept.
{% set rows = [] %}
{% for unit, names in wardcast.get_site_setting('units').items() %}
{% do rows.append({
    'unit': unit, 'concept_ids': names.concepts | join('|'), 'spellings': names.spellings | join('|'),
}) %}
{% endfor %}
{% for entry in wardcast.get_dictionary().values() %}
{% for unit in ([entry.unit] + entry.conversions | list) | select %}
{% do rows.append({'unit': unit}) %}
{% endfor %}
{% endfor %}

with built_in as (select * from {{ ref('wardcast_seed_units') }}),

custom as (
    {{ wardcast.select_literal_rows(rows, {'unit': 'string', 'concept_ids': 'string', 'spellings': 'string'}) }}
),

-- A custom unit that matches a built-in spelling resolves to the built-in unit: umol/l is µmol/L.
all_units as (
    select unit, concept_ids, concat_ws('|', unit, spellings) as spellings, false as is_custom from built_in
    union all
    select
        coalesce(built_in.unit, {{ wardcast.normalize_unit('custom.unit') }}) as unit,
        custom.concept_ids,
        concat_ws('|', custom.unit, custom.spellings) as spellings,
        true as is_custom
    from custom
    left join built_in
        on contains('|' || built_in.spellings || '|', '|' || {{ wardcast.normalize_unit('custom.unit') }} || '|')
),

spellings as (select unit, is_custom, {{ wardcast.unnest_list('spellings') }} as spelling from all_units),

concepts as (select unit, is_custom, {{ wardcast.unnest_list('concept_ids') }} as concept_id from all_units),

names as (
    select unit, is_custom, {{ wardcast.normalize_unit('spelling') }} as spelling, null as concept_id from spellings
    where spelling != ''
    union all
    select unit, is_custom, null as spelling, cast(concept_id as bigint) as concept_id from concepts
    where concept_id != ''
)

select spelling, concept_id, {{ wardcast.select_last_by('unit', ['is_custom', 'unit']) }} as unit
from names
group by all
