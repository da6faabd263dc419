-- Permutation importance: the increase in held-out log loss when a variable is permuted between episodes.
{{ config(alias='variable_importance', schema=none, docs={'show': true}) }}

select study, variable, importance, ci_low, ci_high, n, {{ wardcast.select_is_synthetic() }}
from {{ wardcast.ref_fit_table('importances') }}
