-- The groups that each included episode belongs to, one row per attribute.

with episodes as (
    select
        study,
        episode_id,
        person_id,
        'all' as everyone,
        case label when 1 then 'event' when 0 then 'no_event' else 'unlabelled' end as outcome,
        site,
        cast(year as string) as year,
        sex,
        age_band,
        race,
        ethnicity
    from {{ ref('wardcast_episodes') }}
    where exclusion is null
)

select study, episode_id, person_id, attribute, level
from episodes
unpivot (level for attribute in (everyone, outcome, site, year, sex, age_band, race, ethnicity))
