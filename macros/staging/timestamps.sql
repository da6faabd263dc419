{#- The expressions that stage one timestamp. `inputs` are its `_datetime` and `_date` columns, where the source has
    them. `parsed_inputs` holds the result of read_time for each input. Returns a mapping of three select lists,
    `parsed`, `selected` and `typed`, each of which reads the previous one. `typed` has

      <name>_at           the value as recorded, in UTC. Null for a placeholder
      <name>_precision    `day` or `time`, by the column and the format, or `never` for a date after 2900
      <name>_minute       the local minute of the day, from which `wardcast_stg_time_padding` detects padding
      <name>_fallback_at  the start of the `_date` column's day, used if <name>_at precedes the birth -#}
{% macro stage_timestamp(name, inputs, parsed_inputs) %}
    {% set suffixes = ['wall_time', 'instant', 'has_time_of_day'] %}
    {% set parsed_columns, selected_columns = {}, {} %}
    {% for input in inputs %}
        {% set prefix = name ~ loop.index ~ '_' %}
        {% for suffix, expression in zip(suffixes, parsed_inputs[loop.index0]) %}
            {% do parsed_columns.update({
                prefix ~ suffix: 'false'
                    if suffix == 'has_time_of_day' and input.source.endswith('_date') else expression
            }) %}
        {% endfor %}
    {% endfor %}

    {% set has_date_column = inputs | length > 1 %}
    {% set uses_date_column -%}
        {{ inputs[-1].sql }} is not null and coalesce(
            {{ wardcast.is_placeholder(name ~ '1_wall_time') }},
            {{ wardcast.matches_regex('cast(' ~ inputs[0].sql ~ ' as string)', '(000|9999).*') }},
            true
        )
    {%- endset %}
    {% for suffix in suffixes %}
        {% do selected_columns.update({name ~ '_' ~ suffix:
            'if(' ~ uses_date_column ~ ', ' ~ name ~ '2_' ~ suffix ~ ', ' ~ name ~ '1_' ~ suffix ~ ')'
            if has_date_column else name ~ '1_' ~ suffix
        }) %}
    {% endfor %}

    {% set wall_time, instant = name ~ '_wall_time', name ~ '_instant' %}
    {% set local_time = 'coalesce(' ~ wardcast.to_local(instant) ~ ', ' ~ wall_time ~ ')'
        if wardcast.get_site_setting('source_timezone') else wall_time %}
    {% set precision -%}
        case
            when {{ wall_time }} > {{ wardcast.get_max_valid_time() }} then 'never'
            when not {{ wardcast.is_placeholder(wall_time) }} then if(
                {{ name }}_has_time_of_day and {{ wardcast.get_second_of_day(wall_time) }} < 86399
                {%- if local_time != wall_time %} and {{ wardcast.get_second_of_day(local_time) }} < 86399{% endif %},
                'time', 'day'
            )
        end
    {%- endset %}
    {% set minute -%}
        case
            when {{ wardcast.is_midnight(wall_time) }} then 0
            else cast(floor({{ wardcast.get_second_of_day(local_time) }} / 60) as integer)
        end
    {%- endset %}
    {{ return({'parsed': parsed_columns, 'selected': selected_columns, 'typed': {
        name ~ '_at': wardcast.to_real_instant(name),
        name ~ '_precision': precision,
        name ~ '_minute': minute,
        name ~ '_fallback_at': wardcast.to_real_instant(name ~ '2') if has_date_column else 'cast(null as timestamp)',
    } }) }}
{% endmacro %}


{#- The columns of stage_timestamp for a timestamp that the source lacks. -#}
{% macro stage_absent_timestamp(name) %}
    {{ return({
        name ~ '_at': 'cast(null as timestamp)',
        name ~ '_precision': 'cast(null as string)',
        name ~ '_minute': 'cast(null as integer)',
        name ~ '_fallback_at': 'cast(null as timestamp)',
    }) }}
{% endmacro %}


{#- The column names of stage_timestamp, for a select list. -#}
{% macro list_timestamp_columns(name) -%}
    {{ wardcast.stage_absent_timestamp(name) | join(', ') }}
{%- endmacro %}


{#- The parsed timestamp `name` in UTC, or null if it is a placeholder. -#}
{% macro to_real_instant(name) -%}
    case when not {{ wardcast.is_placeholder(name ~ '_wall_time') }}
        then coalesce({{ name }}_instant, {{ wardcast.to_utc(name ~ '_wall_time') }})
    end
{%- endmacro %}


{#- Later dates, such as 2999-12-31 and 9999-12-31, are placeholders for an event that has not occurred. -#}
{% macro get_max_valid_time() -%}
    timestamp '2900-01-01'
{%- endmacro %}


{#- Whether `timestamp` is a database's minimum or maximum value, or is on the epoch day of SQL Server, Excel, SAS or
    Unix. At negative UTC offsets, the Unix epoch is on 1969-12-31. -#}
{% macro is_placeholder(timestamp) -%}
    (
        {{ timestamp }} > {{ wardcast.get_max_valid_time() }}
        or ({{ timestamp }} < timestamp '1970-01-02' and (
            {{ timestamp }} >= timestamp '1969-12-31'
            or {{ timestamp }} < timestamp '1900-01-02'
            or cast({{ timestamp }} as date) = date '1960-01-01'
        ))
    )
{%- endmacro %}
