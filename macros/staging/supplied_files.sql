{#- The columns of the files that studies supply, in the form that read_omop_table describes. -#}
{% macro get_score_columns(score) %}
    {{ return([('key', 'id!', [score.by]), ('value', 'number!', [score.column | lower])]) }}
{% endmacro %}


{#- `rater_column` is none for a file with one row per case and rater. -#}
{% macro get_rating_columns(ratings, rater_column) %}
    {% set source_names = [(rater_column or 'rating') | lower] %}
    {{ return([
        ('key', 'id!', [ratings.by]),
        ('rater', 'text' if rater_column else 'text!', ['rater']),
        ('rating', 'text!', source_names),
        ('number', 'number', source_names if ratings.scale == 'continuous' else []),
    ]) }}
{% endmacro %}


{#- Each supplied path, with the columns that any study reads from it. -#}
{% macro get_supplied_files() %}
    {% set files = {} %}
    {% for study in wardcast.get_studies() %}
        {% for score in study.scores.values() if score.path %}
            {% do files.setdefault(score.path, {'columns': []}).columns.extend(wardcast.get_score_columns(score)) %}
        {% endfor %}
        {% for ratings in study.agreement.values() if ratings.path %}
            {% for column in ratings.columns or [none] %}
                {% do files.setdefault(ratings.path, {'columns': []}).columns.extend(
                    wardcast.get_rating_columns(ratings, column)
                ) %}
            {% endfor %}
        {% endfor %}
    {% endfor %}
    {{ return(files) }}
{% endmacro %}
