{% macro is_finite(value) -%}
    (abs({{ value }}) < cast('inf' as double))
{%- endmacro %}


{#- `value` rounded to six decimal places. The built-in `round` is slower, and breaks ties differently in each
    engine. -#}
{% macro round_value(value) -%}
    (floor({{ value }} * 1e6 + 0.5) / 1e6)
{%- endmacro %}


{#- A source value in its variable's unit, given a row of `wardcast_int_source_units` named `units`. -#}
{% macro convert_unit(value) -%}
    {{ wardcast.round_value('(' ~ value ~ ' - units.subtract) * units.multiply_by / units.divide_by') }}
{%- endmacro %}
