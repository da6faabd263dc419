-- Each rating with its episode or its rejection reason. The study's label is treated as one more rater.
{{ config(post_hook="{{ wardcast.raise_listed_errors(this) }}") }}

{% set studies = wardcast.get_studies() %}
{% set sets, levels = [], [] %}
{% for study in studies %}
{% for name, ratings in study.agreement.items() %}
{% set key_path = 'studies.' ~ study.study ~ '.agreement.' ~ name %}
{% if ratings.study and (ratings.study == study.study or ratings.study not in studies | map(attribute='study')) %}
{% do wardcast.raise_error(key_path ~ '.study must name another study, not "' ~ ratings.study ~ '".') %}
{% endif %}
{% set has_label = ratings.with_label or ratings.study is not none %}
{% do sets.append({
    'study': study.study, 'ratings': name, 'key_path': key_path, 'key_name': ratings.by, 'scale': ratings.scale,
    'other_study': ratings.study, 'has_label': has_label, 'has_levels': ratings.levels is not none,
}) %}
{% for level in ratings.levels or ([0, 1] if has_label else []) %}
{% do levels.append({'study': study.study, 'ratings': name, 'rating': level}) %}
{% endfor %}
{% endfor %}
{% endfor %}

with sets as (
    {{ wardcast.select_literal_rows(sets, {
        'study': 'string', 'ratings': 'string', 'key_path': 'string', 'key_name': 'string', 'scale': 'string',
        'other_study': 'string', 'has_label': 'boolean', 'has_levels': 'boolean',
    }) }}
),

levels as (
    {{ wardcast.select_literal_rows(levels, {'study': 'string', 'ratings': 'string', 'rating': 'string'}) }}
),

episodes as (
    select * from {{ ref('wardcast_episodes') }}
    where exclusion is null
),

-- A rating counts once, so it is assigned to the first episode of its visit or person.
keyed as (
    select
        sets.study,
        sets.ratings,
        if(sets.key_name = 'person_id', episodes.person_id, episodes.visit_occurrence_id) as key,
        min_by(episodes.episode_id, (episodes.anchor_at, episodes.episode_id)) as episode_id
    from sets
    inner join episodes on sets.study = episodes.study
    group by all
),

supplied as (
    select
        supplied.study,
        supplied.ratings,
        keyed.episode_id,
        supplied.rater,
        case
            when sets.scale = 'continuous' then if(isfinite(supplied.number), cast(supplied.number as string), null)
            when not sets.has_levels and lower(supplied.rating) in ('yes', 'true') then '1'
            when not sets.has_levels and lower(supplied.rating) in ('no', 'false') then '0'
            else regexp_replace(supplied.rating, '^(-?\d+)\.0+$', '\1')
        end as rating,
        supplied.number
    from {{ ref('wardcast_int_rating_rows') }} as supplied
    inner join sets on supplied.study = sets.study and supplied.ratings = sets.ratings
    left join keyed on supplied.study = keyed.study and supplied.ratings = keyed.ratings and supplied.key = keyed.key
    union all by name
    select
        sets.study,
        sets.ratings,
        matched.episode_id,
        sets.other_study as rater,
        cast(other.label as string) as rating
    from sets
    inner join episodes as other on sets.other_study = other.study
    left join episodes as matched on sets.study = matched.study and other.episode_id = matched.episode_id
),

with_labels as (
    select * from supplied
    union all by name
    select distinct
        supplied.study,
        supplied.ratings,
        supplied.episode_id,
        'label' as rater,
        cast(episodes.label as string) as rating
    from supplied
    inner join sets on supplied.study = sets.study and supplied.ratings = sets.ratings
    inner join episodes on supplied.study = episodes.study and supplied.episode_id = episodes.episode_id
    where sets.has_label and episodes.label is not null
),

validated as (
    select
        *,
        case
            when episode_id is null then 'no_included_episode'
            when rating is null then 'no_rating'
            when rater is null then 'no_rater'
            when row_number() over (partition by study, ratings, episode_id, rater, rating) > 1 then 'copy'
        end as rejection_reason
    from with_labels
)

select
    validated.study,
    validated.ratings,
    sets.scale,
    validated.episode_id,
    episodes.person_id,
    validated.rater,
    validated.rating,
    validated.number,
    coalesce(validated.rejection_reason, case when count(*) over same_episode < 2 then 'only_rating' end)
        as rejection_reason,
    sets.key_path || case
        when validated.rejection_reason is not null then null
        when count(*) over same_rater > 1
            then ': a rater gives one episode two different ratings. Keep one.'
        when sets.has_label and levels.rating is null
            then ': ratings that are compared with the label must be 0 or 1, or yes or no.'
        when sets.has_levels and levels.rating is null then ': some ratings are not among its levels.'
        when sets.scale = 'nominal' and not sets.has_levels and count(distinct validated.rating) over same_set > 20
            then ': there are over 20 different ratings. List them in levels, or set scale: continuous.'
    end as validation_error
from validated
inner join sets on validated.study = sets.study and validated.ratings = sets.ratings
left join episodes on validated.study = episodes.study and validated.episode_id = episodes.episode_id
left join levels
    on validated.study = levels.study and validated.ratings = levels.ratings and validated.rating = levels.rating
window
    same_set as (partition by validated.study, validated.ratings),
    same_episode as (partition by validated.study, validated.ratings, validated.episode_id, validated.rejection_reason),
    same_rater as (
        partition by
            validated.study, validated.ratings, validated.episode_id, validated.rejection_reason, validated.rater
    )
