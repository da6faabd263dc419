-- The last `remaining` count in `attrition` must equal the study's number of labelled episodes.
with remaining as (
    select study, min(remaining) as episodes from {{ ref('wardcast_attrition') }}
    group by all
),

labelled as (
    select study, count(label) as episodes from {{ ref('wardcast_episodes') }}
    group by all
)

select remaining.study, remaining.episodes, labelled.episodes as labelled_episodes
from remaining
left join labelled on remaining.study = labelled.study
where remaining.episodes != coalesce(labelled.episodes, 0)
