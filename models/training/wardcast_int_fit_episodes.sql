-- The included episodes, numbered in an order that does not depend on how the source was stored.
with episodes as (
    select * from {{ ref('wardcast_episodes') }}
    where exclusion is null
),

saps2 as (select * from {{ ref('wardcast_saps2') }})

select
    episodes.study,
    episodes.episode_id,
    cast(
        row_number() over (partition by episodes.study order by episodes.person_id, episodes.episode_id) - 1 as integer
    ) as row_index,
    episodes.person_id,
    -- `wardcast score` evaluates nothing, because the few outcomes that are known so soon are not representative.
    case when {{ wardcast.quote_literal(wardcast.get_scoring_days() is none) }} then episodes.label end as label,
    episodes.predict_at,
    episodes.label_known_at,
    episodes.is_holdout,
    episodes.site,
    saps2.risk as saps2_risk
from episodes
left join saps2 on episodes.study = saps2.study and episodes.episode_id = saps2.episode_id
