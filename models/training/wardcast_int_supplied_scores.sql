-- Each supplied score for each included episode, null where the table has none.
with episodes as (
    select * from {{ ref('wardcast_episodes') }}
    where exclusion is null
),

supplied as (select distinct study, score, key_name, key, value from {{ ref('wardcast_int_score_rows') }}),

score_types as (select * from {{ ref('wardcast_int_score_types') }})

select score_types.study, score_types.score, score_types.kind, episodes.episode_id, supplied.value
from score_types
inner join episodes on score_types.study = episodes.study
left join supplied
    on score_types.study = supplied.study
    and score_types.score = supplied.score
    and supplied.key = if(score_types.key_name = 'person_id', episodes.person_id, episodes.visit_occurrence_id)
