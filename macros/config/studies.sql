{#- Every study, validated, with defaults applied and one entry per prediction time. -#}
{% macro get_studies() %}
    {% set raw_studies = var('studies', wardcast.get_default_studies()) %}
    {% if wardcast.get_scoring_days() is not none %}
        {% set raw_studies = wardcast.select_scoring_studies(raw_studies) %}
    {% endif %}
    {% do wardcast.validate_study_count(raw_studies) %}
    {% set validated_studies = wardcast.validate_value(
        wardcast.expand_stored_studies(wardcast.validate_size(raw_studies, 'studies')),
        {'type': 'named', 'of': wardcast.get_study_spec(), 'required': true},
        'studies'
    ) %}
    {% if not validated_studies %}
        {% do wardcast.raise_error('studies is empty. Define at least one study, or remove the setting.') %}
    {% endif %}
    {% do wardcast.validate_total_size(validated_studies) %}

    {% set studies_by_name = {} %}
    {% for name, settings in validated_studies.items() %}
        {% set key_path = 'studies.' ~ name %}
        {% if settings.window_after_hours is none
            and not (settings.anchor == 'hospital_discharge' and settings.window_before_hours) %}
            {% do wardcast.raise_error(
                key_path ~ ' needs window_after_hours, or window_before_hours with anchor hospital_discharge.'
                ~ (' Check the spelling of: ' ~ settings.python_settings | join(', ') ~ '.' if settings.python_settings)
            ) %}
        {% endif %}
        {% for hours in settings.window_after_hours or [0] %}
            {% set has_several_times = wardcast.is_list(var('studies', {}).get(name, {}).get('window_after_hours')) %}
            {% set study = dict(
                settings,
                study=name ~ ('_%gh' | format(hours) if has_several_times else ''),
                key_path=key_path,
                window_after_hours=hours,
                anchor=wardcast.add_kind(settings.anchor, ['event', 'value', 'cohort']),
                outcome=wardcast.add_kind(settings.outcome, wardcast.get_day_outcomes() + ['event', 'value', 'model'])
            ) %}
            {#- Report files are named after studies, and some file systems ignore case. -#}
            {% if study.study | lower in studies_by_name or not 0 < study.study | trim | length <= 60 %}
                {% do wardcast.raise_error(
                    key_path ~ ': a study name must have 1 to 60 characters and be unique, ignoring case. '
                    ~ 'Received: "' ~ study.study ~ '".'
                ) %}
            {% endif %}
            {% do wardcast.validate_study(study, key_path) %}
            {% do wardcast.validate_score_names(study, key_path) %}
            {% do wardcast.validate_agreement(study, key_path) %}
            {% do wardcast.validate_design(study, key_path) %}
            {% do studies_by_name.update({study.study | lower: study}) %}
        {% endfor %}
    {% endfor %}
    {{ return(studies_by_name.values() | list) }}
{% endmacro %}


{#- An anchor or outcome `definition` as a mapping of its non-null settings plus `kind`, which is the definition itself
    if that is a string, and otherwise the first of `type_keys` that it sets. -#}
{% macro add_kind(definition, type_keys) %}
    {% if definition is string %}
        {{ return({'kind': definition}) }}
    {% endif %}
    {% set non_null_settings = dict(definition.items() | rejectattr(1, 'none') | list) %}
    {{ return(dict(non_null_settings, kind=type_keys | select('in', non_null_settings) | first)) }}
{% endmacro %}


{#- The keys of `study` that get_study_spec declares, except `design`, which changes no result of the study itself. -#}
{% macro get_sql_settings(study) %}
    {{ return(dict(study.items() | rejectattr(0, 'in', ['design', 'key_path', 'python_settings']) | list)) }}
{% endmacro %}


{#- The keys of `study` for config.py to validate, as YAML, which unlike JSON can hold any value of a var. -#}
{% macro dump_python_settings(study) %}
    {% set design = study.design and dict(study.design.python_settings, window=study.design.window) %}
    {{ return(toyaml(dict(study.python_settings, design=design) if design else study.python_settings)) }}
{% endmacro %}
