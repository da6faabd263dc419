-- Held-out risks, from models that were not trained on the person, and unmodified supplied scores.
{{ config(alias='predictions', schema=none, docs={'show': true}) }}

select study, model, split, fold, episode_id, risk, threshold, {{ wardcast.select_is_synthetic() }}, score
from {{ wardcast.ref_fit_table('predictions') }}
