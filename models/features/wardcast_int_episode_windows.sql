-- The window of each included episode. Studies with the same window share a `window_id`, so it is aggregated once. An
-- untimed window ignores `available_at`. This leakage is deliberate: the shortcut check measures its effect.
with episodes as (select * from {{ ref('wardcast_int_episodes') }}),

anchors as (select * from {{ ref('wardcast_int_anchors') }}),

settings as (select * from {{ ref('wardcast_int_study_settings') }}),

timings as (
    select false as is_untimed
    union all
    select true as is_untimed
)

select
    anchors.study,
    anchors.episode_id,
    -- A digest, unlike a row number, cannot match another window's aggregates after a partial build.
    cast({{ wardcast.hash_md5(
        "concat_ws('|', anchors.person_id, anchors.stay_id, anchors.anchor_at, anchors.window_start_at, anchors.predict_at)"
    ) }} % 4611686018427387904 as bigint) * 2 as timed_window_id,
    timed_window_id + cast(timings.is_untimed as integer) as window_id,
    timings.is_untimed,
    settings.is_grid_point,
    settings.architecture != 'paper' as is_extended,
    anchors.person_id,
    anchors.stay_id,
    anchors.anchor_at,
    anchors.window_start_at,
    anchors.predict_at
from episodes
inner join anchors on episodes.study = anchors.study and episodes.episode_id = anchors.episode_id
inner join settings on episodes.study = settings.study
inner join timings on settings.checks_shortcuts or not timings.is_untimed
where episodes.exclusion is null
