{#- The built-in models, except the ensemble's base estimators. -#}
{% macro get_built_in_models() %}
    {% set models = [] %}
    {% for model, learner, feature_set, meaning in [
        ('ensemble', none, 'members', 'The stacked ensemble'),
        ('ensemble_recalibrated', none, 'members', 'The stored model, recalibrated on other people of this source'),
        ('prevalence', none, none, 'The event rate of the training episodes'),
        ('logistic_regression', 'logistic_regression', 'all', 'Plain logistic regression on all features'),
        ('xgboost', 'xgboost', 'all', 'Plain XGBoost on all features'),
        ('saps2', none, 'saps2', 'SAPS II, with its published formula for hospital death'),
        ('ensemble_saps2', none, 'saps2', 'The ensemble limited to the variables of SAPS II'),
        ('without_pattern', none, 'without_pattern', 'The ensemble without measurement counts, timings or gaps'),
        ('pattern_only', 'lightgbm', 'pattern', 'Only whether, when and how often variables were measured'),
        ('ignoring_result_times', none, 'untimed', 'The ensemble given results before they were available: a leak'),
    ] %}
        {% do models.append({'model': model, 'learner': learner, 'feature_set': feature_set, 'meaning': meaning}) %}
    {% endfor %}
    {{ return(models) }}
{% endmacro %}
