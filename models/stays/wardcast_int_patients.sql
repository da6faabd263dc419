-- The persons who can have an episode. Most source rows belong to other persons, and are only counted.
{% set scoring_days = wardcast.get_scoring_days() %}

with presences as (
    select person_id, end_known_at as last_anchor_at from {{ ref('wardcast_int_stays') }}
    union all
    select person_id, entered_by as last_anchor_at from {{ ref('wardcast_int_cohort_entries') }}
    where person_id is not null
)

select distinct person_id from presences
{% if scoring_days is not none %}
{% set longest_window_hours = wardcast.get_studies() | map(attribute='window_after_hours') | max %}
-- `wardcast score` needs only those who are still in hospital, or can have a recent prediction.
where last_anchor_at is null or last_anchor_at >= (
    select {{ wardcast.add_hours('source_extract.data_ends_at', -24 * scoring_days - longest_window_hours) }}
    from {{ ref('wardcast_int_extract') }} as source_extract
)
{% endif %}
