-- The models that this build stored or used, and any that it could not store.
{{ config(alias='stored_models', schema=none, docs={'show': true}) }}

select
    study,
    role,
    model_version,
    path,
    reason,
    threshold,
    n as training_n,
    cv_auroc,
    learnt_from_synthetic,
    parent_version,
    intercept,
    slope,
    {{ wardcast.select_is_synthetic() }}
from {{ wardcast.ref_fit_table('stored_models') }}
order by study, role
