{#- Whether `concept_id` has `role` in wardcast_int_concept_roles. The result is never null. -#}
{% macro has_role(concept_id, role) -%}
    coalesce({{ concept_id }} in (
        select roles.concept_id from {{ ref('wardcast_int_concept_roles') }} as roles where roles.role = '{{ role }}'
    ), false)
{%- endmacro %}


{#- The rows of `cte` with a group number, `interval_group`. Adjacent or overlapping intervals with the same `partition_by`
    columns share a number. A date-only end extends to the end of that day, and a null end to `open_until`. -#}
{% macro merge_intervals(cte, partition_by) -%}
    {%- set window_spec = 'partition by ' ~ partition_by ~ ' order by started_at' -%}
    select *, sum(case when started_at <= previous_max_end_at then 0 else 1 end) over ({{ window_spec }}) as interval_group
    from (
        select
            *,
            max(greatest(
                started_at,
                {{ wardcast.add_hours('ended_at', wardcast.get_site_setting('transfer_gap_minutes') / 60) }},
                end_known_at - interval 1 second,
                open_until
            )) over ({{ window_spec }}, row_id rows between unbounded preceding and 1 preceding) as previous_max_end_at
        from {{ cte }}
    ) as ordered_intervals
{%- endmacro %}


{#- The assumed end of a visit with a null end: 30 days after `started_at`. Without a limit, a visit that was never
    closed would merge with every later stay. -#}
{% macro get_open_visit_limit(started_at) -%}
    {{ wardcast.add_hours(started_at, 30 * 24) }}
{%- endmacro %}


{#- Whether `time` is at or before the end of the row `span`. A date-only end covers that whole day. -#}
{% macro is_by_end_of(span, time, prefix='') -%}
    ({{ time }} <= {{ span }}.{{ prefix }}ended_at or {{ time }} < {{ span }}.{{ prefix }}end_known_at)
{%- endmacro %}


{#- Whether `time` is at or before the end of the row `stay`. A stay with a null end lasts until `next_started_at`. -#}
{% macro is_by_close_of(stay, time) -%}
    coalesce({{ wardcast.is_by_end_of(stay, time) }}, {{ time }} < {{ stay }}.next_started_at, true)
{%- endmacro %}


{#- Whether a record at `time` is between the admission and the end of `stay`. A date-only record covers its whole day,
    which ends at `known_at`. -#}
{% macro is_during_stay(stay, time, known_at) -%}
    (({{ time }} >= {{ stay }}.admitted_at or {{ known_at }} > {{ stay }}.admitted_at) and {{ wardcast.is_by_close_of(stay, time) }})
{%- endmacro %}


{#- Adds 30 minutes to `ended_at`, because the timestamp of a death is often slightly later than that of its
    discharge. -#}
{% macro add_grace_period(ended_at) -%}
    {{ wardcast.add_hours(ended_at, 0.5) }}
{%- endmacro %}
