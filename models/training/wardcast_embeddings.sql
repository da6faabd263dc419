-- t-SNE coordinates of a sample of episodes.
{{ config(alias='embeddings', schema=none, docs={'show': true}) }}

select study, view, episode_id, x, y, {{ wardcast.select_is_synthetic() }}
from {{ wardcast.ref_fit_table('embeddings') }}
