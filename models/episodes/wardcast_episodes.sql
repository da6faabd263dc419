-- Every candidate episode, with its label or its first exclusion reason.
{{ config(alias='episodes', schema=none, docs={'show': true}) }}

select episodes.*, studies.is_synthetic
from {{ ref('wardcast_int_episodes') }} as episodes
inner join {{ ref('wardcast_studies') }} as studies on episodes.study = studies.study
