{#- The spec of the study setting `design`. DesignSettings in config.py declares its other keys. -#}
{% macro get_design_spec() %}
    {% set hours = {'type': 'list', 'min_length': 1, 'max_length': 64, 'of': {'type': 'number', 'min': 0, 'max': 87600} } %}
    {{ return({'design': {'type': 'mapping', 'has_python_keys': true, 'keys': {
        'window': {'type': 'mapping', 'keys': {'before_hours': hours, 'after_hours': hours} },
    } } }) }}
{% endmacro %}


{% macro validate_design(study, key_path) %}
    {% set window = (study.design or {}).get('window') %}
    {% if window is none %}
        {{ return(none) }}
    {% elif not wardcast.list_non_null_keys(window) %}
        {% do wardcast.raise_error(
            key_path ~ '.design.window needs before_hours, after_hours or both. Received neither.'
        ) %}
    {% endif %}
    {% for key, hours in window.items() if hours and hours | unique | list | length < hours | length %}
        {% do wardcast.raise_error(key_path ~ '.design.window.' ~ key ~ ' has an item twice: ' ~ hours ~ '.') %}
    {% endfor %}
    {% if study.outcome.kind == 'model'
        and wardcast.list_grid_points(study) | selectattr('window_after_hours', 'ne', study.window_after_hours) | list %}
        {% do wardcast.raise_error(
            key_path ~ '.design.window.after_hours does not go with an outcome model, which labels only the '
            ~ 'prediction time of the study. List several window_after_hours instead. '
            ~ 'Received: ' ~ window.after_hours ~ '.'
        ) %}
    {% endif %}
{% endmacro %}


{% macro count_grid_points(study) %}
    {% set window = (study.design or {}).get('window') %}
    {{ return((window.before_hours or [0]) | length * (window.after_hours or [0]) | length if window else 0) }}
{% endmacro %}


{#- The window grid of `study`. Each grid point is a copy of the study with another window. Its name exceeds the length
    limit of study names, so it cannot collide with one. -#}
{% macro list_grid_points(study) %}
    {% set window = (study.get('design') or {}).get('window') %}
    {% if not window %}
        {{ return([]) }}
    {% endif %}
    {% set grid_points = [] %}
    {% for before_hours in window.before_hours or [study.window_before_hours] %}
        {% for after_hours in window.after_hours or [study.window_after_hours] %}
            {% set is_study_window = before_hours == study.window_before_hours
                and after_hours == study.window_after_hours %}
            {% do grid_points.append(dict(
                study,
                study=study.study if is_study_window else study.study ~ ' (a cell of its window grid, from '
                    ~ before_hours ~ ' hours before to ' ~ after_hours ~ ' hours after)',
                grid_point_of=study.study,
                window_before_hours=before_hours,
                window_after_hours=after_hours,
                shortcut_checks=false
            )) %}
        {% endfor %}
    {% endfor %}
    {{ return(grid_points) }}
{% endmacro %}


{#- Every study and grid point that the episode and feature models process. Grid points have a `grid_point_of`, and
    appear in no other result table. -#}
{% macro get_studies_and_grid_points() %}
    {% set studies = wardcast.get_studies() %}
    {% set grid_points = [] %}
    {% for study in studies %}
        {% for grid_point in wardcast.list_grid_points(study)
            if grid_point.study != study.study and not wardcast.is_outcome_revealed(grid_point) %}
            {% do grid_points.append(grid_point) %}
        {% endfor %}
    {% endfor %}
    {{ return(studies + grid_points) }}
{% endmacro %}


{#- Whether the prediction time is at or after the day limit of the outcome, so that the label is already known. -#}
{% macro is_outcome_revealed(study) %}
    {% set outcome_type = study.outcome.kind %}
    {{ return(
        outcome_type in wardcast.get_day_outcomes() and study.window_after_hours >= 24 * study.outcome[outcome_type]
    ) }}
{% endmacro %}


{% macro get_demo_design() %}
    {{ return({
        'learner': 'logistic_regression',
        'folds': 3,
        'window': {'after_hours': [12, 24, 48]},
        'sample_size': {'sizes': [200, 400, 800]},
        'class_ratio': {'event_percents': [50, 25, 10]},
        'scaling': true,
    } if wardcast.is_demo() else none) }}
{% endmacro %}
