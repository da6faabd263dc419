-- The number of ratings with each disposition.
{{ config(alias='agreement_ledger', schema=none, docs={'show': true}) }}

select
    study,
    ratings,
    coalesce(rejection_reason, 'used') as disposition,
    count(*) as row_count,
    {{ wardcast.select_is_synthetic() }}
from {{ ref('wardcast_int_ratings') }}
group by all
order by all
