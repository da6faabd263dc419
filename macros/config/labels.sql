{#- The report's label for `definition`. `component` is 'anchor' or 'outcome'. -#}
{% macro format_label(definition, component) %}
    {% set argument = definition.get(definition.kind, '') | string %}
    {% if definition.kind in ('event', 'value') %}
        {% set trigger = argument | replace('_', ' ')
            ~ (' over ' ~ definition.over if 'over' in definition else '')
            ~ (' under ' ~ definition.under if 'under' in definition else '') %}
        {% if component == 'anchor' %}
            {{ return('the first ' ~ trigger ~ ' of a hospital stay') }}
        {% endif %}
        {{ return(trigger ~ ' within ' ~ definition.within_hours ~ ' hours'
            ~ (' after a gap of ' ~ definition.gap_hours ~ ' hours' if definition.get('gap_hours') else '')) }}
    {% elif component == 'outcome' and definition.kind != 'model' %}
        {{ return(wardcast.get_outcome_kinds()[definition.kind].label.format(days=argument)) }}
    {% endif %}
    {{ return({
        'icu_admission': 'the first ICU admission of a hospital stay',
        'every_icu_admission': 'each ICU admission',
        'hospital_admission': 'hospital admission',
        'hospital_discharge': 'hospital discharge',
        'cohort': 'entry to cohort ' ~ argument,
        'model': 'the outcome defined by ' ~ argument,
    }[definition.kind]) }}
{% endmacro %}
