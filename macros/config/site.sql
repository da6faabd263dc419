{#- The validated value of the site setting `name`, or its default. docs/settings.md lists every setting. -#}
{% macro get_site_setting(name) %}
    {% set value = wardcast.validate_value(
        wardcast.validate_size(var(name, none), name), wardcast.get_site_spec()[name], name
    ) %}
    {{ return(env_var('HOME') ~ value[1:] if value is string and value.startswith('~/') else value) }}
{% endmacro %}


{% macro get_site_spec() %}
    {% set text = {'type': 'text'} %}
    {% set number = {'type': 'number', 'above': -1000000000, 'below': 1000000000} %}
    {% set ids = {'type': 'list', 'of': {'type': 'integer'}, 'max_length': 20000, 'default': []} %}
    {% set positive = {'type': 'number', 'above': 0, 'default': 1} %}
    {{ return({
        'omop_path': text,
        'omop_schema': text,
        'postgres_schema': text,
        'handover_path': text,
        'omop_models': {'type': 'mapping', 'keys': dict.fromkeys(wardcast.get_omop_tables(), text)},
        'source_timezone': text,
        'data_ends_at': {'type': 'time'},
        'deaths_start_at': {'type': 'time'},
        'deaths_end_at': {'type': 'time'},
        'death_records': {'type': 'text', 'choices': ['complete', 'hospital_only']},
        'open_stays_end_at': {'type': 'list', 'of': {'type': 'time'} },
        'time_padding': {'type': 'mapping', 'default': {}, 'keys': dict.fromkeys(
            wardcast.get_timestamp_names(), {'type': 'list', 'of': {'type': 'either', 'of': [text, number]} }
        )},
        'drug_records': {'type': 'text', 'choices': ['administrations', 'orders']},
        'procedure_dates': {'type': 'text', 'choices': ['performed', 'admission']},
        'source_encoding': dict(text, default='utf-8'),
        'date_format': text,
        'decimal_mark': {'type': 'text', 'choices': ['.', ',']},
        'coding_delay_days': {'type': 'number', 'min': 0, 'max': 3650, 'default': 7},
        'transfer_gap_minutes': {'type': 'number', 'min': 0, 'max': 1440, 'default': 1},
        'concept_roles': {'type': 'mapping', 'default': {}, 'keys': {
            'admission': ids, 'icu': ids, 'emergency': ids, 'died': ids, 'still_a_patient': ids,
            'short_stay': ids, 'billing': ids, 'bedside_diagnosis': ids, 'drug_administration': ids,
            'drug_order': ids, 'noninvasive_mode': ids, 'standby_mode': ids, 'cancelled': ids, 'denied': ids,
        } },
        'icu_care_sites': ids,
        'units': {'type': 'named', 'default': {}, 'of': {'type': 'mapping', 'keys': {
            'concepts': ids,
            'spellings': {'type': 'list', 'of': text, 'default': []},
        } } },
        'dictionary': {'type': 'named', 'default': {}, 'of': {'type': 'mapping', 'keys': {
            'meaning': text,
            'group': {'type': 'text', 'choices': ['vital', 'laboratory', 'event', 'derived']},
            'concepts': ids,
            'remove_concepts': ids,
            'descendants': {'type': 'boolean'},
            'value_concepts': ids,
            'unit': text,
            'site_unit': text,
            'conversions': {'type': 'named', 'default': {}, 'of': {'type': 'mapping', 'keys': {
                'subtract': dict(number, default=0), 'multiply_by': positive, 'divide_by': positive,
            } } },
            'min': number,
            'max': number,
            'missing_codes': {'type': 'list', 'of': number},
            'turnaround_minutes': {'type': 'integer', 'min': 0, 'max': 525600},
            'is_output': {'type': 'boolean'},
            'is_default': {'type': 'boolean'},
            'operation': {'type': 'text', 'choices': ['sum', 'either', 'ratio']},
            'inputs': {'type': 'list', 'of': text, 'min_length': 2},
            'lookback_minutes': {'type': 'integer', 'min': 0, 'max': 525600},
        } } },
    }) }}
{% endmacro %}


{% macro get_source_setting_names() %}
    {{ return(['omop_path', 'omop_schema', 'omop_models', 'postgres_schema', 'handover_path']) }}
{% endmacro %}


{% macro is_demo() %}
    {% for name in wardcast.get_source_setting_names() if var(name, none) is not none %}
        {{ return(false) }}
    {% endfor %}
    {{ return(true) }}
{% endmacro %}


{#- The column `is_synthetic`, which is true in every result of the demo hospital. -#}
{% macro select_is_synthetic() -%}
    {{ wardcast.quote_literal(wardcast.is_demo()) }} as is_synthetic
{%- endmacro %}


{#- The vars that OutputSettings in config.py declares. They configure the outputs, and change no result. -#}
{% macro get_output_setting_names() %}
    {{ return(['report_path', 'internal_report', 'publish_path', 'model_store', 'score_log', 'design_cache']) }}
{% endmacro %}


{#- The column `output_settings`: those vars as YAML, for load_output_settings in pipelines/settings.py. -#}
{% macro select_output_settings() -%}
    {%- set values = {} -%}
    {%- for name in wardcast.get_output_setting_names() -%}
        {%- do values.update({name: wardcast.validate_size(var(name, none), name)}) -%}
    {%- endfor -%}
    {{ wardcast.quote_literal(toyaml(values)) }} as output_settings
{%- endmacro %}
