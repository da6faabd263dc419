-- Aggregates t-SNE points into cells of many people. The report draws the centroids, because each point is a patient.

with person_points as (
    select embeddings.study, embeddings.view, embeddings.episode_id, embeddings.x, embeddings.y, episodes.label
    from {{ ref('wardcast_embeddings') }} as embeddings
    inner join {{ ref('wardcast_episodes') }} as episodes
        on embeddings.study = episodes.study and embeddings.episode_id = episodes.episode_id
    qualify row_number() over (
        partition by embeddings.study, embeddings.view, episodes.person_id order by embeddings.episode_id
    ) = 1
),

points as (
    select
        *,
        cast(floor(sqrt(count(*) over (partition by study, view) / {{ wardcast.get_min_people() }})) as bigint)
            as grid_size
    from person_points
),

strips as (
    select *, ntile(grid_size) over (partition by study, view order by x, episode_id) as strip from points
    where grid_size > 0
),

cells as (
    select *, ntile(grid_size) over (partition by study, view, strip order by y, episode_id) as cell from strips
)

select
    study,
    view,
    strip,
    cell,
    avg(x order by x) as x,
    avg(y order by y) as y,
    count(*) as n,
    count(*) filter (where label = 1) as events
from cells
group by all
