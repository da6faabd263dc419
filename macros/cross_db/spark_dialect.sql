{#- The Spark implementations of the dispatched SQL expressions. The session time zone is UTC, so Spark's `timestamp` is
    equivalent to a UTC timestamp without a zone. -#}

{% macro spark__quote_text(text) -%}
    {#- Spark substitutes variables for ${name}, even inside string literals. -#}
    '{{ text | replace('\\', '\\\\') | replace("'", "\\'") | replace('${', '$\\u007B') }}'
{%- endmacro %}


{% macro spark__unnest_list(text) -%}
    explode(split({{ text }}, '[|]'))
{%- endmacro %}


{% macro spark__matches_regex(text, pattern) -%}
    regexp_like({{ text }}, {{ wardcast.quote_literal('^(?:' ~ pattern ~ ')\\z') }})
{%- endmacro %}


{% macro spark__remove_regex(text, pattern) -%}
    regexp_replace({{ text }}, {{ wardcast.quote_literal(pattern) }}, '')
{%- endmacro %}


{% macro spark__trim_whitespace(text) -%}
    {{ wardcast.remove_regex(text, '^\\p{Zs}+|\\p{Zs}+$') }}
{%- endmacro %}


{% macro spark__hash_md5(text) -%}
    cast(conv(hex(reverse(unhex(right(md5({{ text }}), 16)))), 16, 10) as decimal(20, 0))
{%- endmacro %}


{#- Spark resolves an ambiguous local time to the earlier instant. The UTC offset of three hours later selects the later
    instant. -#}
{% macro spark__shift_zone(time, from_zone, to_zone) -%}
    {%- if from_zone == 'UTC' -%}
        from_utc_timestamp({{ time }}, {{ wardcast.quote_literal(to_zone) }})
    {%- else -%}
        {%- set zone = wardcast.quote_literal(from_zone) -%}
        {%- set later_instant = '(to_utc_timestamp(' ~ time ~ ' + interval 3 hours, ' ~ zone
            ~ ') - interval 3 hours)' -%}
        if(from_utc_timestamp({{ later_instant }}, {{ zone }}) = {{ time }}, {{ later_instant }}, to_utc_timestamp({{ time }}, {{ zone }}))
    {%- endif -%}
{%- endmacro %}


{% macro spark__add_hours(time, hours) -%}
    timestamp_micros(unix_micros({{ time }}) + cast(rint(cast({{ hours }} as double) * 3600000000) as bigint))
{%- endmacro %}


{% macro spark__to_epoch_microseconds(time) -%}
    unix_micros({{ time }})
{%- endmacro %}


{% macro spark__diff_seconds(start, end) -%}
    ((unix_micros({{ end }}) - unix_micros({{ start }})) div 1000000)
{%- endmacro %}


{% macro spark__instant_to_utc(time) -%}
    {{ time }}
{%- endmacro %}


{% macro spark__parse_timestamp(text, formats) -%}
    {%- set spark_patterns = {
        '%Y': 'yyyy', '%m': 'MM', '%d': 'dd', '%H': 'H', '%I': 'h', '%M': 'mm', '%S': 'ss', '%f': 'SSSSSS', '%p': 'a'
    } -%}
    coalesce(
        {%- for format in formats -%}
        {%- set pattern = [] -%}
        {%- for token in modules.re.findall('%.|.', format) %}{% do pattern.append(spark_patterns.get(token, token)) %}{% endfor -%}
        try_to_timestamp({{ text }}, {{ wardcast.quote_literal(pattern | join) }}){{ ', ' if not loop.last }}
        {%- endfor -%}
    )
{%- endmacro %}


{% macro spark__select_last_non_null(value) -%}
    last_value({{ value }}) ignore nulls
{%- endmacro %}


{#- Spark widens the type of a product automatically, and would round the product of a wider type. -#}
{% macro spark__cast_decimal_factor(value) -%}
    {{ value }}
{%- endmacro %}


{% macro spark__hash_measurement_key(person_id, variable, time) -%}
    xxhash64({{ person_id }}, {{ variable }}, {{ time }})
{%- endmacro %}


{#- The window is partitioned, because a global sort would run on one executor. -#}
{% macro spark__select_duplicates(relation, column) -%}
    select * from {{ relation }}
    where {{ column }} is not null
    qualify row_number() over (partition by {{ column }} order by {{ column }}) > 1
{%- endmacro %}
