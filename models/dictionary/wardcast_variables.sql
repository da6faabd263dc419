-- The dictionary: the built-in entries, overridden field by field by the site's custom entries.
{{ config(alias='variables', schema=none, docs={'show': true}) }}
{% do wardcast.depend_on_file_manifest() %}

{% set entries = [] %}
{% for name, entry in wardcast.get_dictionary().items() %}
{% do entries.append(dict(
    entry,
    variable=name,
    variable_group=entry.group,
    min_plausible=entry.min,
    max_plausible=entry.max,
    missing_codes=none if entry.missing_codes is none else entry.missing_codes | join('|'),
    inputs=entry.inputs | join('|') if entry.inputs else none,
    value_concepts=entry.value_concepts | join('|') or none
)) %}
{% endfor %}

with built_in as (
    {{ wardcast.select_built_in('variables') }}
),

custom as (
    {{ wardcast.select_literal_rows(entries, {
        'variable': 'string', 'meaning': 'string', 'variable_group': 'string', 'unit': 'string', 'site_unit': 'string',
        'min_plausible': 'double', 'max_plausible': 'double', 'missing_codes': 'string',
        'turnaround_minutes': 'integer',
        'is_output': 'boolean', 'is_default': 'boolean', 'descendants': 'boolean', 'value_concepts': 'string',
        'operation': 'string', 'inputs': 'string', 'lookback_minutes': 'integer',
    }) }}
)

select
    coalesce(custom.variable, built_in.variable) as variable,
    coalesce(custom.meaning, built_in.meaning, custom.variable) as meaning,
    coalesce(custom.variable_group, built_in.variable_group) as variable_group,
    coalesce(custom.unit, built_in.unit) as unit,
    custom.site_unit,
    coalesce(custom.min_plausible, built_in.min_plausible) as min_plausible,
    coalesce(custom.max_plausible, built_in.max_plausible) as max_plausible,
    coalesce(custom.missing_codes, built_in.missing_codes) as missing_codes,
    coalesce(
        custom.turnaround_minutes,
        built_in.turnaround_minutes,
        case when custom.variable_group = 'laboratory' then 60 else 0 end
    ) as turnaround_minutes,
    coalesce(custom.is_output, built_in.is_output, false) as is_output,
    coalesce(custom.is_default, built_in.is_default, true) as is_default,
    coalesce(built_in.is_saps2, false) as is_saps2,
    coalesce(custom.descendants, true) as has_descendants,
    custom.value_concepts,
    coalesce(custom.operation, built_in.operation) as operation,
    coalesce(custom.inputs, built_in.inputs) as inputs,
    coalesce(custom.lookback_minutes, built_in.lookback_minutes, 60) as lookback_minutes,
    {{ wardcast.select_is_synthetic() }}
from built_in
full join custom on built_in.variable = custom.variable
