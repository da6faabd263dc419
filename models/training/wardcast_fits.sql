-- Each study's final model, or why it has none.
{{ config(alias='fits', schema=none, docs={'show': true}) }}

select
    study,
    reason is null as is_fitted,
    reason,
    model_version,
    data_fingerprint,
    seed,
    threshold,
    n,
    events,
    feature_count,
    {{ wardcast.select_is_synthetic() }},
    people,
    event_people,
    non_event_people
from {{ wardcast.ref_fit_table('fits') }}
