-- The episodes of the design analyses. The holdout is excluded even if unlocked, because selecting a setting on it
-- would bias the final evaluation.
select
    study,
    episode_id,
    cast(row_number() over (partition by study order by person_id, episode_id) - 1 as integer) as row_index,
    person_id,
    label
from {{ ref('wardcast_int_episodes') }}
where label is not null
    and not is_holdout
    and study in (select windows.source from {{ ref('wardcast_int_design_windows') }} as windows)
