-- The cross-table of each pair of raters, over the episodes that both rated.
{{ config(alias='agreement_counts', schema=none, docs={'show': true}) }}

with ratings as (
    select * from {{ ref('wardcast_int_ratings') }}
    where rejection_reason is null and scale != 'continuous'
)

select
    ratings.study,
    ratings.ratings,
    ratings.rater,
    other.rater as other_rater,
    ratings.rating,
    other.rating as other_rating,
    count(*) as n,
    {{ wardcast.select_is_synthetic() }},
    count(distinct ratings.person_id) as people
from ratings
inner join ratings as other
    on ratings.study = other.study
    and ratings.ratings = other.ratings
    and ratings.episode_id = other.episode_id
    and ratings.rater < other.rater
group by all
order by all
