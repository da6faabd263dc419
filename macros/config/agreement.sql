{#- The spec of the study setting `agreement`. -#}
{% macro get_agreement_spec() %}
    {% set text = {'type': 'text'} %}
    {{ return({
        'agreement': {'type': 'named', 'max_length': 50, 'default': {}, 'of': {
            'type': 'mapping',
            'exactly_one': ['path', 'model', 'study'],
            'keys': {
                'path': text,
                'model': text,
                'study': text,
                'by': {'type': 'text', 'choices': ['visit_occurrence_id', 'person_id'], 'default': 'visit_occurrence_id'},
                'columns': {'type': 'list', 'of': text, 'min_length': 1, 'max_length': 100},
                'scale': {'type': 'text', 'choices': ['nominal', 'ordinal', 'continuous'], 'default': 'nominal'},
                'levels': {'type': 'list', 'min_length': 2, 'of': {'type': 'either', 'of': [text, {'type': 'integer'}]}},
                'with_label': {'type': 'boolean', 'default': false},
            },
        } },
    }) }}
{% endmacro %}


{% macro validate_agreement(study, key_path) %}
    {% for name, ratings in study.agreement.items() %}
        {% set ratings_path = key_path ~ '.agreement.' ~ name %}
        {% if (ratings.study or ratings.with_label) and (ratings.scale != 'nominal' or ratings.levels) %}
            {% do wardcast.raise_error(
                ratings_path ~ ' compares with the binary label, so it takes neither scale (' ~ ratings.scale
                ~ ') nor levels (' ~ wardcast.format_value(ratings.levels or []) ~ ').'
            ) %}
        {% elif 'label' in (ratings.columns or []) | map('lower') %}
            {% do wardcast.raise_error(
                ratings_path ~ '.columns: "label" is reserved for the label of the study. Rename that column. '
                ~ 'Received: ' ~ wardcast.format_value(ratings.columns) ~ '.'
            ) %}
        {% elif ratings.study and ratings.columns %}
            {% do wardcast.raise_error(
                ratings_path ~ '.columns (' ~ wardcast.format_value(ratings.columns) ~ ') cannot be combined with '
                ~ 'study (' ~ ratings.study ~ ').'
            ) %}
        {% elif ratings.scale == 'ordinal' and not ratings.levels %}
            {% do wardcast.raise_error(
                ratings_path ~ '.levels must list the ordinal ratings in order, but is not set.'
            ) %}
        {% elif ratings.scale == 'continuous' and ratings.levels %}
            {% do wardcast.raise_error(
                ratings_path ~ '.levels cannot be combined with scale continuous. '
                ~ 'Received: ' ~ wardcast.format_value(ratings.levels) ~ '.'
            ) %}
        {% elif ratings.columns and ratings.columns | length == 1 and not ratings.with_label %}
            {% do wardcast.raise_error(
                ratings_path ~ '.columns needs at least 2 raters unless with_label is true. '
                ~ 'Received: ' ~ wardcast.format_value(ratings.columns) ~ '.'
            ) %}
        {% endif %}
        {% for key in ['columns', 'levels'] if ratings[key]
            and ratings[key] | map('string') | unique | list | length < ratings[key] | length %}
            {% do wardcast.raise_error(
                ratings_path ~ '.' ~ key ~ ' has an item twice: ' ~ wardcast.format_value(ratings[key]) ~ '.'
            ) %}
        {% endfor %}
    {% endfor %}
{% endmacro %}
