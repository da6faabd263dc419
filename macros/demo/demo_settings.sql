{#- The spec of var `demo`. -#}
{% macro get_demo_spec() %}
    {{ return({'type': 'mapping', 'default': {}, 'keys': {
        'people': {'type': 'integer', 'min': 1, 'max': 1000000, 'default': 2100},
        'seed': {'type': 'integer', 'min': 0, 'max': 2147483647, 'default': 1},
        'faults': {
            'type': 'list', 'default': [], 'of': {'type': 'text', 'choices': ['biased_measurement', 'practice_change']}
        },
    }}) }}
{% endmacro %}


{% macro get_demo_settings() %}
    {{ return(wardcast.validate_value(var('demo', none), wardcast.get_demo_spec(), 'demo')) }}
{% endmacro %}


{% macro has_demo_fault(fault) -%}
    {{ wardcast.quote_literal(fault in wardcast.get_demo_settings().faults) }}
{%- endmacro %}
