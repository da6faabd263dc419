{#- Every timestamp in the project is in UTC, without a zone, so no result depends on the machine's time zone. -#}

{% macro to_utc(wall_time) -%}
    {{ wardcast.shift_zone(wall_time, wardcast.get_site_setting('source_timezone') or 'UTC', 'UTC') }}
{%- endmacro %}


{% macro to_local(time) -%}
    {{ wardcast.shift_zone(time, 'UTC', wardcast.get_site_setting('source_timezone') or 'UTC') }}
{%- endmacro %}


{% macro shift_zone(time, from_zone, to_zone) -%}
    {{ time if from_zone == to_zone else adapter.dispatch('shift_zone', 'wardcast')(time, from_zone, to_zone) }}
{%- endmacro %}


{% macro default__shift_zone(time, from_zone, to_zone) -%}
    timezone({{ wardcast.quote_literal(to_zone) }}, timezone({{ wardcast.quote_literal(from_zone) }}, {{ time }}))
{%- endmacro %}


{% macro add_hours(time, hours) -%}
    {{ adapter.dispatch('add_hours', 'wardcast')(time, hours) }}
{%- endmacro %}


{#- Integer addition is several times faster than adding an interval. -#}
{% macro default__add_hours(time, hours) -%}
    make_timestamp(epoch_us({{ time }}) + cast(cast({{ hours }} as double) * 3600000000 as bigint))
{%- endmacro %}


{% macro to_epoch_microseconds(time) -%}
    {{ adapter.dispatch('to_epoch_microseconds', 'wardcast')(time) }}
{%- endmacro %}


{% macro default__to_epoch_microseconds(time) -%}
    epoch_us({{ time }})
{%- endmacro %}


{% macro diff_seconds(start, end) -%}
    {{ adapter.dispatch('diff_seconds', 'wardcast')(start, end) }}
{%- endmacro %}


{% macro default__diff_seconds(start, end) -%}
    ((epoch_us({{ end }}) - epoch_us({{ start }})) // 1000000)
{%- endmacro %}


{% macro diff_hours(start, end) -%}
    ({{ wardcast.diff_seconds(start, end) }} / 3600)
{%- endmacro %}


{#- The offset is a whole number of days that exceeds the time from year 1 to 1970, so no dividend is negative. -#}
{% macro get_microsecond_of_day(time) -%}
    (({{ wardcast.to_epoch_microseconds(time) }} + 86400000000000000) % 86400000000)
{%- endmacro %}


{% macro is_midnight(time) -%}
    ({{ wardcast.get_microsecond_of_day(time) }} = 0)
{%- endmacro %}


{% macro get_second_of_day(time) -%}
    ({{ wardcast.get_microsecond_of_day(time) }} / 1e6)
{%- endmacro %}


{% macro get_day_index(timestamp) -%}
    cast(floor({{ wardcast.to_epoch_microseconds(timestamp) }} / 864e8) as bigint)
{%- endmacro %}


{#- The end of the local day, in UTC, for a date stored as `midnight`: local midnight, or UTC midnight in an export with
    time zones. -#}
{% macro get_day_end(midnight) -%}
    {% set local_midnight -%}
        case when {{ wardcast.is_midnight(midnight) }} then {{ midnight }} else {{ wardcast.to_local(midnight) }} end
    {%- endset -%}
    {{ wardcast.to_utc(
        wardcast.add_hours(local_midnight if wardcast.get_site_setting('source_timezone') else midnight, 24)
    ) }}
{%- endmacro %}


{#- The time setting `text` as a UTC string. A value without an offset is in source_timezone. -#}
{% macro parse_time_setting(text) %}
    {% if text is none or not execute %}
        {{ return(none) }}
    {% endif %}
    {% set timestamp = modules.datetime.datetime.fromisoformat(text) %}
    {% if timestamp.tzinfo is none %}
        {% set timezone = modules.pytz.timezone(wardcast.get_site_setting('source_timezone') or 'UTC') %}
        {% set timestamp = timezone.localize(timestamp) %}
    {% endif %}
    {{ return(timestamp.astimezone(modules.pytz.utc).replace(tzinfo=none).isoformat(' ')) }}
{% endmacro %}


{#- `text` parsed with the first matching strptime format in `formats`, or null. -#}
{% macro parse_timestamp(text, formats) -%}
    {{ adapter.dispatch('parse_timestamp', 'wardcast')(text, formats) }}
{%- endmacro %}


{% macro default__parse_timestamp(text, formats) -%}
    try_strptime({{ text }}, [{% for format in formats %}{{ wardcast.quote_literal(format) }}{{ ', ' if not loop.last }}{% endfor %}])
{%- endmacro %}


{#- Converts `time` from the engine's timestamp type with a zone to a UTC timestamp. -#}
{% macro instant_to_utc(time) -%}
    {{ adapter.dispatch('instant_to_utc', 'wardcast')(time) }}
{%- endmacro %}


{% macro default__instant_to_utc(time) -%}
    timezone('UTC', {{ time }})
{%- endmacro %}
