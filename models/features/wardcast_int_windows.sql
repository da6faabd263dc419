-- Each distinct window. Its recent period is its last quarter, which starts at `recent_from`. SAPS II covers one day of
-- it: the first 24 hours after the anchor, or the last 24 when the prediction comes sooner.
with windows as (
    select
        window_id,
        is_untimed,
        person_id,
        stay_id,
        anchor_at,
        window_start_at,
        predict_at,
        least({{ wardcast.add_hours('anchor_at', 24) }}, predict_at) as day_ends_at,
        bool_or(is_extended) as is_extended
    from {{ ref('wardcast_int_episode_windows') }}
    group by all
)

select
    *,
    {{ wardcast.add_hours('predict_at', wardcast.diff_hours('predict_at', 'window_start_at') ~ ' / 4') }}
        as recent_from,
    greatest({{ wardcast.add_hours('day_ends_at', -24) }}, window_start_at) as day_starts_at,
    -- Urine output is seldom charted before the anchor.
    if(day_ends_at > anchor_at, anchor_at, day_starts_at) as urine_from
from windows
