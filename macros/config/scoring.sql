{#- The option --days of `wardcast score`, which passes it in the environment. It is none in any other build. -#}
{% macro get_scoring_days() %}
    {% set text = env_var('WARDCAST_SCORING_DAYS', '') %}
    {{ return(wardcast.validate_value(
        text | float(text) if text else none, {'type': 'number', 'min': 0, 'max': 36500}, 'the option --days'
    )) }}
{% endmacro %}


{#- Those of `raw_studies` that have use_model, without the settings that need outcomes. -#}
{% macro select_scoring_studies(raw_studies) %}
    {% set studies = {} %}
    {% for name, settings in (raw_studies.items() if raw_studies is mapping else [])
        if settings is mapping and settings.get('use_model') is not none %}
        {% do studies.update({
            name: dict(settings.items() | rejectattr(0, 'in', ['recalibrate', 'scores', 'agreement']) | list)
        }) %}
    {% endfor %}
    {% if not studies %}
        {% do wardcast.raise_error(
            'no study has use_model, so there is nothing to score. Set it to the directory of a stored model.'
        ) %}
    {% endif %}
    {{ return(studies) }}
{% endmacro %}


{#- The audits describe the whole source, and a scoring build cleans only the rows of current patients. -#}
{% macro validate_scoring_selection() %}
    {% if wardcast.get_scoring_days() is not none and 'model.wardcast.wardcast_int_measurement_counts' in selected_resources %}
        {% do wardcast.raise_error(
            'WARDCAST_SCORING_DAYS is set, which limits the build to current patients. Unset it, or run wardcast score.'
        ) %}
    {% endif %}
{% endmacro %}
