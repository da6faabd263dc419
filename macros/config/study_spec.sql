{#- The study settings that SQL reads. StudySettings in config.py declares the others. docs/settings.md lists both. -#}
{% macro get_study_spec() %}
    {% set text = {'type': 'text'} %}
    {% set number = {'type': 'number'} %}
    {% set names = {'type': 'list', 'of': text, 'default': []} %}
    {% set hours = {'type': 'number', 'min': 0, 'max': 87600} %}
    {% set days = {'type': 'number', 'above': 0, 'max': 3650} %}
    {% set age = {'type': 'number', 'min': 0, 'max': 150} %}
    {% set trigger = {'event': text, 'value': text, 'over': number, 'under': number} %}

    {% set spec = {
        'anchor': {'type': 'either', 'default': 'icu_admission', 'of': [
            {'type': 'text', 'choices': [
                'icu_admission', 'every_icu_admission', 'hospital_admission', 'hospital_discharge'
            ]},
            {'type': 'mapping', 'exactly_one': ['event', 'value', 'cohort'],
             'keys': dict(trigger, cohort={'type': 'integer'})},
        ]},
        'window_before_hours': dict(hours, default=0),
        'window_after_hours': {'type': 'list', 'of': hours, 'min_length': 1},
        'outcome': {'type': 'either', 'required': true, 'of': [
            {'type': 'text', 'choices': wardcast.list_outcome_kinds(takes_days=false)},
            {'type': 'mapping', 'exactly_one': wardcast.get_day_outcomes() + ['event', 'value', 'model'], 'keys': dict(
                dict.fromkeys(wardcast.get_day_outcomes(), days),
                model=text,
                setting={'type': 'text', 'choices': ['hospital', 'icu', 'anywhere']},
                within_hours={'type': 'number', 'above': 0, 'max': 87600},
                gap_hours=hours,
                **trigger
            )},
        ]},
        'eligibility': {'type': 'mapping', 'default': {}, 'keys': {
            'min_age': age,
            'max_age': age,
            'from': {'type': 'time'},
            'before': {'type': 'time'},
            'care_sites': {'type': 'list', 'of': {'type': 'either', 'of': [text, {'type': 'integer'}]}, 'default': []},
            'requires': names,
            'excludes': names,
            'lookback_days': {'type': 'number', 'min': 0, 'max': 36500},
            'coded_in_stay': names,
        } },
        'variables': {'type': 'list', 'of': text, 'min_length': 1},
        'add_variables': names,
        'drop_variables': names,
        'intended_use': text,
        'action': text,
        'holdout': {'type': 'mapping', 'keys': {
            'share': {'type': 'number', 'above': 0, 'below': 1, 'required': true},
            'unlock': {'type': 'boolean', 'default': false},
        } },
        'scores': {'type': 'named', 'max_length': 50, 'default': {}, 'of': {'type': 'mapping', 'exactly_one': ['path', 'model'], 'keys': {
            'path': text,
            'model': text,
            'column': dict(text, required=true),
            'by': {'type': 'text', 'choices': ['visit_occurrence_id', 'person_id'], 'default': 'visit_occurrence_id'},
            'kind': {'type': 'text', 'choices': ['risk', 'score']},
            'missing_codes': {'type': 'list', 'of': number, 'default': []},
        } } },
        'architecture': {'type': 'text', 'choices': ['extended', 'paper'], 'default': 'extended'},
        'site_groups': {'type': 'either', 'of': [
            {'type': 'text', 'choices': ['location_id']},
            {'type': 'named', 'max_length': 1000, 'of': {'type': 'list', 'min_length': 1, 'required': true, 'of': {
                'type': 'either', 'of': [text, {'type': 'integer'}],
            } } },
        ]},
        'temporal_cut': {'type': 'time'},
        'dates_shifted': {'type': 'boolean', 'default': false},
        'shortcut_checks': {'type': 'boolean', 'default': true},
        'use_model': text,
    } %}
    {% do spec.update(wardcast.get_agreement_spec()) %}
    {% do spec.update(wardcast.get_design_spec()) %}
    {{ return({'type': 'mapping', 'has_python_keys': true, 'keys': spec}) }}
{% endmacro %}


{#- The paper's three prediction tasks. In the demo, the first also runs a reduced set of design analyses. -#}
{% macro get_default_studies() %}
    {{ return({
        'mortality_48h': {'window_after_hours': 48, 'outcome': 'hospital_death', 'design': wardcast.get_demo_design()},
        'icu_stay_over_7_days': {'window_after_hours': 48, 'outcome': {'icu_stay_over_days': 7} },
        'icu_stay_over_14_days': {'window_after_hours': 48, 'outcome': {'icu_stay_over_days': 14} },
    }) }}
{% endmacro %}
