-- One row per included episode, and one column per feature. Pivoting each variable's aggregates together, as a struct,
-- is several times faster than pivoting `features`.
{{ config(alias='features_wide', schema=none, docs={'show': true}) }}

{% set aggregates = ref('wardcast_int_study_aggregates') %}
{% set fields = wardcast.get_value_aggregates() + ['scalar'] %}
{% set column_query %}
    select key || if(field = 'scalar', '', field) as name, key, field
    from (
        select variable || '__' || prefix as key, {% for field in fields %}max("{{ field }}") as "{{ field }}", {% endfor %}
        from {{ aggregates }}
        group by key
    )
    unpivot (value for field in (columns(* exclude (key))))
    order by name
{% endset %}
{% set columns = run_query(column_query) if execute and load_relation(aggregates) else [] %}
{% set keys = columns | map(attribute=1) | unique(case_sensitive=true) | list %}

with episodes as (
    select study, episode_id, label, is_synthetic from {{ ref('wardcast_episodes') }}
    where exclusion is null
),

{% if keys %}
pivoted as (
    pivot (select study, episode_id, variable || '__' || prefix as key, struct_pack("{{ fields | join('", "') }}") as fields from {{ aggregates }})
    on key in ({% for key in keys %}{{ wardcast.quote_literal(key) }} as key_{{ loop.index0 }}{{ ', ' if not loop.last }}{% endfor %})
    using first(fields)
),

wide as (
    select
        study,
        episode_id,
        {% for name, key, field in columns %}
        key_{{ keys.index(key) }}."{{ field }}" as {{ wardcast.quote_identifier(name) }}{{ ',' if not loop.last }}
        {% endfor %}
    from pivoted
)
{% else %}
wide as (select study, episode_id from episodes)
{% endif %}

select * from episodes
left join wide using (study, episode_id) -- noqa: ST07
