-- The weight of each base estimator (role `member`) in the final estimator of each study's ensemble.
{{ config(alias='member_weights', schema=none, docs={'show': true}) }}

select study, model, weight, {{ wardcast.select_is_synthetic() }}
from {{ wardcast.ref_fit_table('models') }}
where role = 'member'
