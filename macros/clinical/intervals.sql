{#- A timestamp is an interval [<name>_at, <name>_by). The two are equal when the time of day is known. -#}

{#- Maps each OMOP table with timestamps to their staged names. A second name is an end time or a result time. -#}
{% macro get_timestamp_names() %}
    {{ return(dict(
        dict.fromkeys(wardcast.get_clinical_tables(), ['occurred', 'recorded']),
        visit_occurrence=['started', 'ended'],
        visit_detail=['started', 'ended'],
        death=['died'],
        person=['died'],
        cohort=['entered'],
    )) }}
{% endmacro %}


{#- The rows of `relation`, with each staged timestamp in `names` resolved to an interval. The relation needs
    source_table, person_id, concept_id and type_concept_id. Each name produces <name>_at, <name>_by,
    <name>_is_date_only and <name>_is_before_birth. A timestamp before the birth is replaced by the date column, or by
    null if that is absent or also precedes the birth. -#}
{% macro resolve_intervals(relation, names) -%}
    {%- set intermediate_columns = [] -%}
    {%- for name in names -%}
        {%- do intermediate_columns.extend([
            name ~ '_at', name ~ '_fallback_at', name ~ '_source_at', name ~ '_source_minute', name ~ '_starts_day'
        ]) -%}
    {%- endfor -%}
    select
        * {{ wardcast.exclude_columns() }} ({{ intermediate_columns | join(', ') }}),
        {%- for name in names %}
        {%- set source_at, minute = name ~ '_source_at', name ~ '_source_minute' %}
        {%- set truncated_at = "date_trunc('minute', " ~ source_at ~ ')' %}
        case
            when not {{ name }}_is_date_only then {{ source_at }}
            when {{ name }}_starts_day then {{ truncated_at }}
            else {{ wardcast.add_hours(truncated_at, '-' ~ minute ~ ' / 60') }}
        end as {{ name }}_at,
        case
            when not {{ name }}_is_date_only then {{ source_at }}
            when {{ minute }} = 0 then {{ wardcast.get_day_end(truncated_at) }}
            when {{ name }}_starts_day or {{ wardcast.may_be_local_midnight(minute) }}
                then {{ wardcast.add_hours(truncated_at, 24) }}
            else {{ wardcast.add_hours(truncated_at, '24 - ' ~ minute ~ ' / 60') }}
        end as {{ name }}_by{{ ',' if not loop.last }}
        {%- endfor %}
    from (
        select
            source_rows.*,
            {%- for name in names %}
            {%- set is_before_birth = 'coalesce(source_rows.' ~ name ~ '_at < persons.earliest_record_at, false)' %}
            {{ is_before_birth }} as {{ name }}_is_before_birth,
            case
                when not {{ is_before_birth }} then source_rows.{{ name }}_at
                when source_rows.{{ name }}_fallback_at >= persons.earliest_record_at then source_rows.{{ name }}_fallback_at
            end as {{ name }}_source_at,
            if({{ is_before_birth }}, 0, source_rows.{{ name }}_minute) as {{ name }}_source_minute,
            coalesce({{ name }}_padding.starts_day, false) as {{ name }}_starts_day,
            coalesce(
                source_rows.{{ name }}_precision = 'day' or {{ is_before_birth }} or {{ name }}_padding.minute is not null
                {%- if not loop.first %}
                or (source_rows.{{ name }}_minute = 0 and source_rows.{{ name }}_at < source_rows.{{ names[0] }}_at)
                {%- endif %},
                false
            ) as {{ name }}_is_date_only{{ ',' if not loop.last }}
            {%- endfor %}
        from {{ relation }} as source_rows
        left join {{ ref('wardcast_int_persons') }} as persons on source_rows.person_id = persons.person_id
        {%- for name in names %}
        left join (
            select * from {{ ref('wardcast_stg_time_padding') }} where timestamp_name = '{{ name }}'
        ) as {{ name }}_padding
            on source_rows.{{ name }}_minute = {{ name }}_padding.minute
            and coalesce(source_rows.concept_id, 0) = {{ name }}_padding.concept_id
            and coalesce(source_rows.type_concept_id, 0) = {{ name }}_padding.type_concept_id
            and source_rows.source_table = {{ name }}_padding.source_table
        {%- endfor %}
    ) as classified_rows
{%- endmacro %}


{#- Whether `minute` of the UTC day is midnight in some time zone. -#}
{% macro is_utc_offset_minute(minute) -%}
    ({{ minute }} % 60 = 0 or {{ minute }} in (150, 210, 810, 870, 1050, 1095, 1110, 1170, 1230))
{%- endmacro %}


{#- Whether the padded `minute` may be local midnight expressed in UTC, in which case the day is the 24 hours from it.
    Noon is excluded as the usual padding of a calendar day. With source_timezone, every minute is already local. -#}
{% macro may_be_local_midnight(minute) -%}
    {{ 'false' if wardcast.get_site_setting('source_timezone')
        else '(' ~ wardcast.is_utc_offset_minute(minute) ~ ' and ' ~ minute ~ ' != 720)' }}
{%- endmacro %}


{#- The last instant of the interval [`interval_start`, `interval_end`). -#}
{% macro get_latest_instant(interval_start, interval_end) -%}
    greatest({{ interval_start }}, {{ interval_end }} - interval 1 microsecond)
{%- endmacro %}


{#- Whether the intervals `left` and `right`, each a pair (<name>_at, <name>_by), share an instant. -#}
{% macro intervals_overlap(left, right) -%}
    ({{ left[0] }} <= {{ wardcast.get_latest_instant(*right) }} and {{ right[0] }} <= {{ wardcast.get_latest_instant(*left) }})
{%- endmacro %}


{#- Whether an event between `earliest` and `latest` is within the horizon of `episodes`. The result is true or false if
    it is the same for every possible pair of times, and otherwise null. A null `earliest` means no event. -#}
{% macro is_within_horizon(earliest, latest, horizon_latest) -%}
    case
        when {{ latest }} <= episodes.horizon_ends_at then true
        when coalesce({{ earliest }} > {{ horizon_latest }}, true) then false
    end
{%- endmacro %}
