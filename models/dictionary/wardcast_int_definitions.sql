-- The dictionary fields that define a variable's features, as text. A stored model requires the values that it was
-- trained with.
{{ config(materialized='wardcast_view') }}

{% set fields = {
    'group': 'variable_group', 'unit': 'unit', 'min': 'min_plausible', 'max': 'max_plausible', 'is_output': 'is_output',
    'descendants': 'has_descendants', 'operation': 'operation', 'inputs': 'inputs',
    'lookback_minutes': 'lookback_minutes',
    'value_concepts': "case when value_concepts is not null then 'set' end",
} %}
{% for field, column in fields.items() %}
select variable, '{{ field }}' as field, coalesce(cast({{ column }} as string), 'unset') as value
from {{ ref('wardcast_variables') }}
{{ 'union all' if not loop.last }}
{% endfor %}
