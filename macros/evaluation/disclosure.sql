{#- The minimum person count, for disclosure and statistical checks. src/wardcast/disclosure.py defines it for
    Python. -#}
{% macro get_min_people() %}
    {{ return(11) }}
{% endmacro %}


{#- Whether each of `person_counts` reaches the minimum. They must count distinct people, never rows.
    The default is both outcome classes of an estimate. -#}
{% macro has_enough_people(person_counts=['event_people', 'non_event_people']) -%}
    (
    {%- for person_count in person_counts -%}
        coalesce({{ person_count }}, 0) >= {{ wardcast.get_min_people() }}{{ ' and ' if not loop.last }}
    {%- endfor -%}
    )
{%- endmacro %}
