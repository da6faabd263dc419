{#- The entries that override the built-in dictionary: those of stored models first, then those of var `dictionary`. -#}
{% macro get_dictionary() %}
    {#- The entries add no dependency, and validating hundreds of them in each model would slow down parsing. -#}
    {% if not execute %}
        {{ return({}) }}
    {% endif %}
    {% set site_entries = wardcast.get_site_setting('dictionary') %}
    {% set metadata_by_study = wardcast.read_stored_metadata() %}
    {% set merged_entries = {} %}
    {% for study, metadata in metadata_by_study.items() %}
        {% for name, entry in metadata.dictionary.entries.items() if entry.changes %}
            {% set changes = wardcast.validate_value(
                entry.changes, wardcast.get_site_spec().dictionary.of, 'studies.' ~ study ~ '.use_model'
            ) %}
            {% set is_defined_locally = entry.is_shipped
                or (name in site_entries and site_entries[name].group is not none) %}
            {% do wardcast.validate_shared_entry(
                study, name, entry.changes, is_defined_locally, site_entries, metadata_by_study
            ) %}
            {% do merged_entries.update({name: wardcast.merge_entries(
                merged_entries.get(name), changes if is_defined_locally else dict(changes, is_default=false)
            )}) %}
        {% endfor %}
    {% endfor %}
    {% for name, entry in site_entries.items() %}
        {% do merged_entries.update({name: wardcast.merge_entries(merged_entries.get(name), entry)}) %}
    {% endfor %}
    {{ return(merged_entries) }}
{% endmacro %}


{#- The non-null fields of `override` replace those of `base`. Concept lists and conversions are combined. -#}
{% macro merge_entries(base, override) %}
    {% if base is none %}
        {{ return(override) }}
    {% endif %}
    {% set entry = dict(base, **dict(override.items() | rejectattr(1, 'none') | list)) %}
    {% do entry.update({
        'concepts': (base.concepts + override.concepts) | unique | list,
        'remove_concepts': (base.remove_concepts | reject('in', override.concepts) | list + override.remove_concepts) | unique | list,
        'value_concepts': (base.value_concepts + override.value_concepts) | unique | list,
        'conversions': dict(base.conversions, **override.conversions),
    }) %}
    {{ return(entry) }}
{% endmacro %}


{#- All studies share one dictionary, so a stored model's `changes` to entry `name` may affect another study only if
    `site_entries` sets the same fields. -#}
{% macro validate_shared_entry(study, name, changes, is_defined_locally, site_entries, metadata_by_study) %}
    {% set site_entry = site_entries.get(name)
        or wardcast.validate_value({}, wardcast.get_site_spec().dictionary.of, name) %}
    {% set unconfirmed_changes = {} %}
    {% for field, value in changes.items() if field != 'meaning' %}
        {% set site_value = site_entry.concepts + site_entry.remove_concepts
            if field in ('concepts', 'remove_concepts') else site_entry[field] %}
        {% if site_value is none
            or (field.endswith(('concepts', 'conversions')) and value | reject('in', site_value) | list) %}
            {% do unconfirmed_changes.update({field: value}) %}
        {% endif %}
    {% endfor %}
    {% set studies = var('studies') if wardcast.get_scoring_days() is none else metadata_by_study %}
    {% for other_study in studies | map('string') if unconfirmed_changes and other_study != study %}
        {% set other_entry = metadata_by_study[other_study].dictionary.entries.get(name)
            if other_study in metadata_by_study else none %}
        {% if (other_entry and other_entry.changes != changes)
            or (other_study not in metadata_by_study and is_defined_locally) %}
            {% do wardcast.raise_error(
                'studies.' ~ study ~ '.use_model sets dictionary.' ~ name ~ ': ' ~ tojson(unconfirmed_changes)
                ~ ', which would change study ' ~ other_study ~ ' too. To accept the change, add it to var '
                ~ 'dictionary. Otherwise use the model in a separate project.'
            ) %}
        {% endif %}
    {% endfor %}
{% endmacro %}


{#- `entry` without its site-specific fields and concepts. OMOP reserves concept ids from 2,000,000,000 for local
    use. -#}
{% macro get_portable_entry(entry) %}
    {% set portable_entry = {} %}
    {% for field, value in entry.items() if field not in ('site_unit', 'is_default') and value is not none %}
        {% set value = value | select('lt', 2000000000) | list if field.endswith('concepts') else value %}
        {% if value or not field.endswith(('concepts', 'conversions')) %}
            {% do portable_entry.update({field: value}) %}
        {% endif %}
    {% endfor %}
    {{ return(portable_entry) }}
{% endmacro %}


{#- The rows of dictionary seed `seed`, except the variables that var `dictionary` or a stored model redefines. -#}
{% macro select_built_in(seed) -%}
    {#- The on-run-start hook has validated the var, and only its names and groups are needed here. -#}
    {%- set entries = var('dictionary', none) if execute and not wardcast.read_stored_metadata() else wardcast.get_dictionary() -%}
    select * from {{ ref('wardcast_seed_' ~ seed) }}
    where variable not in (
        select replaced.variable from {{ ref('wardcast_seed_variables') }} as replaced
        where replaced.is_replaceable and replaced.variable in (
            {%- for name, entry in (entries or {}).items() if entry.group %}{{ wardcast.quote_literal(name | string) }}, {% endfor -%}
        '')
    )
{%- endmacro %}
