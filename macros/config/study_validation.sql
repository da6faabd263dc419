{#- Runs before validate_value, whose run time grows with the number of studies. -#}
{% macro validate_study_count(raw_studies) %}
    {% set time_counts = [] %}
    {% for settings in (raw_studies.values() if raw_studies is mapping else []) %}
        {% set hours = settings.get('window_after_hours') if settings is mapping else none %}
        {% do time_counts.append(hours | length if hours is sequence and hours is not string else 1) %}
    {% endfor %}
    {% do wardcast.validate_limit(
        500, time_counts | sum, 'studies', 'studies, counting one for each prediction time'
    ) %}
{% endmacro %}


{#- Limits the size of the generated SQL, which repeats a study's variables and care sites for every grid point and
    prediction time. -#}
{% macro validate_total_size(studies) %}
    {% set grid_point_counts, name_counts = [], [] %}
    {% for name, study in studies.items() %}
        {% set time_count = (study.window_after_hours or [0]) | length %}
        {% set grid_point_count = wardcast.count_grid_points(study) %}
        {% do wardcast.validate_limit(64, grid_point_count, 'studies.' ~ name ~ '.design.window', 'grid points') %}
        {% set eligibility = study.eligibility %}
        {% set name_lists = [
            study.variables or [], study.add_variables, study.drop_variables,
            eligibility.care_sites, eligibility.requires, eligibility.excludes, eligibility.coded_in_stay,
        ] %}
        {% do grid_point_counts.append(time_count * grid_point_count) %}
        {% do name_counts.append(time_count * (1 + grid_point_count) * (name_lists | map('length') | sum)) %}
    {% endfor %}
    {% do wardcast.validate_limit(1000, grid_point_counts | sum, 'studies', 'window grid points in total') %}
    {% do wardcast.validate_limit(
        20000, name_counts | sum, 'studies', 'names of variables and care sites, over all studies and grid points'
    ) %}
{% endmacro %}


{#- Rejects combinations of settings that are individually valid but inconsistent. -#}
{% macro validate_study(study, key_path) %}
    {% set outcome = study.outcome %}
    {% set option_keys = {
        'anchor': {'value': ['over', 'under']},
        'outcome': {
            'value': ['over', 'under', 'within_hours', 'gap_hours', 'setting'],
            'event': ['within_hours', 'gap_hours', 'setting'],
            'model': ['within_hours', 'setting'],
        },
    } %}
    {% for component, keys_by_type in option_keys.items() %}
        {% set definition = study[component] %}
        {% for key in definition if key not in ['kind', definition.kind] + keys_by_type.get(definition.kind, []) %}
            {% do wardcast.raise_error(
                key_path ~ '.' ~ component ~ '.' ~ key ~ ' cannot be combined with ' ~ definition.kind
                ~ '. Received: ' ~ definition[key] ~ '.'
            ) %}
        {% endfor %}
        {% if definition.kind == 'value' and ('over' in definition) == ('under' in definition) %}
            {% do wardcast.raise_error(
                key_path ~ '.' ~ component ~ ' needs exactly one of: over, under. '
                ~ 'Received ' ~ ('both' if 'over' in definition else 'neither') ~ '.'
            ) %}
        {% endif %}
    {% endfor %}
    {% if outcome.kind in ('event', 'value') and 'within_hours' not in outcome %}
        {% do wardcast.raise_error(
            key_path ~ '.outcome.within_hours is required with outcome.' ~ outcome.kind
            ~ ' (' ~ outcome[outcome.kind] ~ ').'
        ) %}
    {% endif %}

    {% if wardcast.is_outcome_revealed(study) %}
        {% do wardcast.raise_error(
            key_path ~ ': window_after_hours (' ~ study.window_after_hours ~ ') already reveals the label. '
            ~ 'It must be less than 24 times outcome.' ~ outcome.kind ~ ' (' ~ outcome[outcome.kind] ~ ').'
        ) %}
    {% endif %}
    {% set is_discharge_anchor = study.anchor.kind == 'hospital_discharge' %}
    {% if outcome.kind == 'readmission_within_days' and not is_discharge_anchor %}
        {% do wardcast.raise_error(
            key_path ~ ': readmission is predicted at discharge. Set anchor: hospital_discharge, not '
            ~ study.anchor.kind ~ '.'
        ) %}
    {% elif is_discharge_anchor and wardcast.get_outcome_setting(study) in ('hospital', 'icu') %}
        {% do wardcast.raise_error(
            key_path ~ ': anchor hospital_discharge already reveals outcome ' ~ outcome.kind ~ '.'
        ) %}
    {% endif %}

    {% set eligibility = study.eligibility %}
    {% for lower_key, upper_key, test, violation in [
        ('min_age', 'max_age', 'le', 'is greater than'), ('from', 'before', 'lt', 'is not earlier than')
    ] if eligibility[lower_key] is not none and eligibility[upper_key] is not none
        and not [eligibility[lower_key]] | select(test, eligibility[upper_key]) | list %}
        {% do wardcast.raise_error(
            key_path ~ '.eligibility: ' ~ lower_key ~ ' (' ~ eligibility[lower_key] ~ ') ' ~ violation ~ ' '
            ~ upper_key ~ ' (' ~ eligibility[upper_key] ~ ').'
        ) %}
    {% endfor %}
{% endmacro %}


{#- Supplied scores and built-in models share the column `predictions.model`. -#}
{% macro validate_score_names(study, key_path) %}
    {% set reserved_names = wardcast.get_built_in_models() | map(attribute='model') | list + ['treat_all', 'treat_none'] %}
    {% for score in study.scores %}
        {% if score ~ '_recalibrated' in study.scores %}
            {% do wardcast.raise_error(
                key_path ~ '.scores.' ~ score ~ '_recalibrated must be renamed, because that name is reserved for '
                ~ 'the recalibration of score ' ~ score ~ '.'
            ) %}
        {% elif score in reserved_names or score.removesuffix('_recalibrated') in reserved_names %}
            {% do wardcast.raise_error(
                key_path ~ '.scores.' ~ score ~ ' has the name of a built-in model. Rename it.'
            ) %}
        {% endif %}
    {% endfor %}
{% endmacro %}
