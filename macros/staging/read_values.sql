{#- These macros convert one source column to a typed value, and return null for an invalid or ambiguous one. DuckDB's
    casts would round 1.5 to an id, and parse 03/04/20 as the year 3. -#}

{#- Whether every value of `sql_type` converts to `logical_type`. Such a column needs no parse_error check, so a scan of
    the table can skip it. -#}
{% macro is_always_parsable(logical_type, sql_type) %}
    {% set is_integer = sql_type in ('TINYINT', 'SMALLINT', 'INTEGER', 'BIGINT') %}
    {% set is_time = sql_type == 'DATE' or sql_type.startswith('TIMESTAMP') %}
    {{ return({
        'id': is_integer,
        'number': is_integer or sql_type in ('FLOAT', 'DOUBLE') or sql_type.startswith('DECIMAL'),
        'bound': true,
    }.get(logical_type, is_time)) }}
{% endmacro %}


{% macro read_id(column, sql_type) -%}
    {%- if sql_type == 'VARCHAR' -%}
        case
            {#- The first branch saves most rows the regular expression. #}
            when cast(try_cast({{ column }} as bigint) as string) = {{ column }} then try_cast({{ column }} as bigint)
            when {{ wardcast.matches_regex(column, '[-+]?\\d+(\\.0*)?') }} then try_cast(split_part({{ column }}, '.', 1) as bigint)
        end
    {%- elif sql_type in ('FLOAT', 'DOUBLE') or sql_type.startswith('DECIMAL') -%}
        {#- At or above `limit`, a floating-point column has already lost precision. -#}
        {%- set limit = {'FLOAT': 2 ** 24, 'DOUBLE': 2 ** 53}.get(sql_type, 2 ** 63) -%}
        case when {{ column }} = round({{ column }}) and abs({{ column }}) < {{ limit }} then try_cast({{ column }} as bigint) end
    {%- else -%}
        try_cast({{ column }} as bigint)
    {%- endif -%}
{%- endmacro %}


{% macro read_number(column, sql_type, decimal_mark) -%}
    {%- if sql_type == 'VARCHAR' -%}
        {%- set group_separator = '.' if decimal_mark == ',' else ',' -%}
        {%- set grouped_pattern = '-?[1-9]\\d?\\d?([{}]\\d\\d\\d)+([{}]\\d+)?' -%}
        {%- set digits = 'trim(leading ' ~ wardcast.quote_literal('<>=≤≥ ') ~ ' from replace(' ~ column
            ~ ", '−', '-'))" -%}
        {#- The engines' casts differ outside this pattern: Spark would parse 98.6F as 98.6, and DuckDB 7_2 as 72. -#}
        {%- set number_pattern = '(?i)^\\s*([-+]?((\\d+\\.?\\d*|\\.\\d+)(e[-+]?\\d+)?|inf|infinity)|nan)\\s*$' -%}
        coalesce(
            {%- if decimal_mark == '.' %}
            {#- This saves plain numbers the regular expressions. #}
            case when right({{ column }}, 1) between '0' and '9'
                {%- for character in '_xX' %} and not contains({{ column }}, '{{ character }}'){% endfor %}
                then try_cast({{ column }} as double)
            end,
            {%- endif %}
        try_cast(regexp_extract(replace(
            case
                when {{ wardcast.matches_regex(digits, grouped_pattern.format('\\pZ', decimal_mark)) }}
                    then {{ wardcast.remove_regex(digits, '\\pZ') }}
                when not contains({{ column }}, '{{ group_separator }}') then {{ digits }}
                {%- if wardcast.get_site_setting('decimal_mark') %}
                when {{ wardcast.matches_regex(digits, grouped_pattern.format(group_separator, decimal_mark)) }}
                    then replace({{ digits }}, '{{ group_separator }}', '')
                {%- endif %}
            end, ',', '.'
        ), {{ wardcast.quote_literal(number_pattern) }}, 1) as double))
    {%- elif sql_type == 'FLOAT' -%}
        cast(cast({{ column }} as string) as double)
    {%- else -%}
        try_cast({{ column }} as double)
    {%- endif -%}
{%- endmacro %}


{#- Returns three expressions for `column`: the wall time without its zone, the UTC instant if it has a zone, and
    whether its format has a time of day. `inferred_formats` come from the file manifest, and are tried after
    date_format. -#}
{% macro read_time(column, sql_type, inferred_formats) %}
    {% if sql_type == 'TIMESTAMP WITH TIME ZONE' %}
        {% set instant = wardcast.instant_to_utc(column) %}
        {{ return((instant, instant, 'true')) }}
    {% elif sql_type == 'DATE' or sql_type.startswith('TIMESTAMP') %}
        {{ return(
            ('cast(' ~ column ~ ' as timestamp)', 'cast(null as timestamp)', 'false' if sql_type == 'DATE' else 'true')
        ) }}
    {% endif %}

    {% set text = 'cast(' ~ column ~ ' as string)' %}
    {% set date_pattern = '\\d{4}[-/]\\d\\d?[-/]\\d\\d?' %}
    {% set time_pattern = '[T ]\\d\\d?:\\d\\d(:\\d\\d(\\.\\d+)?)?' %}
    {% set zone_pattern = ' ?(Z|UTC|[+-]\\d\\d(:?\\d\\d)?)' %}
    {% set compact_date_pattern = '[12]\\d{3}[01]\\d{3}' %}
    {% set formats = wardcast.add_time_formats(wardcast.get_site_setting('date_format')) + inferred_formats %}
    {% set date_only_formats = [] %}
    {% for format in formats if not modules.re.search('%-?[HITXc]', format) %}
        {% do date_only_formats.append(format) %}
    {% endfor %}
    {#- Oracle writes nine fractional digits, and %f reads at most six. -#}
    {% set truncated = 'regexp_replace(' ~ text ~ ", '([.,:]\\d{6})\\d+', '\\1')"
        if '%f' in inferred_formats | join else text %}
    {% set parsed = wardcast.parse_timestamp(
        truncated, (formats + wardcast.add_time_formats('%Y-%m-%d')) | unique | list
    ) %}
    {% set dashed_text = 'replace(' ~ text ~ ", '/', '-')" %}
    {#- The first branch saves the most common format the regular expressions. -#}
    {% set wall_time -%}
        case
            when {{ text }} like '2___-__-__ __:__:__' and right({{ text }}, 1) between '0' and '9'
                then try_cast({{ text }} as timestamp)
            when {{ wardcast.matches_regex(text, date_pattern ~ '(' ~ time_pattern ~ ')?') }} then try_cast({{ dashed_text }} as timestamp)
            when {{ wardcast.matches_regex(text, date_pattern ~ time_pattern ~ zone_pattern) }}
                then try_cast({{ wardcast.remove_regex(dashed_text, zone_pattern ~ '$') }} as timestamp)
            when {{ wardcast.matches_regex(text, compact_date_pattern) }} then {{ wardcast.parse_timestamp(text, ['%Y%m%d']) }}
            {#- %Y also accepts a two-digit year, which must not become a date in the first century. #}
            when year({{ parsed }}) >= 1000 or {{ wardcast.matches_regex(text, '[^:]*0001([ :].*)?') }} then {{ parsed }}
        end
    {%- endset %}
    {#- The offset is applied arithmetically, because a cast to a zoned type can use the machine's time zone. -#}
    {% set offset_extraction = 'regexp_extract(' ~ text ~ ', ' ~ wardcast.quote_literal('([+-])(\\d\\d):?(\\d\\d)?$') %}
    {% set hours_to_utc -%}
        coalesce(-try_cast({{ offset_extraction }}, 1) || '1' as integer) * (
            try_cast({{ offset_extraction }}, 2) as integer) + coalesce(try_cast({{ offset_extraction }}, 3) as integer), 0) / 60
        ), 0)
    {%- endset %}
    {% set instant -%}
        case when length({{ text }}) > 16 and {{ wardcast.matches_regex(text, '.*:\\d\\d(\\.\\d+)?' ~ zone_pattern) }}
            then {{ wardcast.add_hours('(' ~ wall_time ~ ')', hours_to_utc) }}
        end
    {%- endset %}
    {#- The first branch is a fast path for ISO 8601. -#}
    {% set has_time_of_day -%}
        case
            when {{ text }} like '____-__-_____:%' then true
            when {{ wardcast.matches_regex(text, date_pattern ~ '|' ~ compact_date_pattern) }} then false
            else {{ wardcast.parse_timestamp(text, date_only_formats) ~ ' is null' if date_only_formats else 'true' }}
        end
    {%- endset %}
    {{ return((wall_time, instant, has_time_of_day)) }}
{% endmacro %}


{#- `date_format` alone, and followed by each common format of a time of day. Returns [] for none. -#}
{% macro add_time_formats(date_format) %}
    {% set formats = [] %}
    {% for time_format in ['', ' %H:%M:%S', ' %H:%M', ' %H:%M:%S.%f', ' %I:%M:%S %p', ' %I:%M %p'] if date_format %}
        {% do formats.append(date_format ~ time_format) %}
    {% endfor %}
    {{ return(formats) }}
{% endmacro %}


{#- %y reads 50 as 2050, so a birth date takes its century from `year`. DuckDB only, as Spark has no formats. -#}
{% macro correct_century(date, year) -%}
    if(year({{ date }}) % 100 = {{ year }} % 100, try(make_date({{ year }}, month({{ date }}), day({{ date }}))), {{ date }})
{%- endmacro %}


{#- The comparison operator that a text such as <0.01 starts with: <, <=, > or >=. -#}
{% macro read_operator(column) -%}
    case left({{ column }}, 1)
        when '<' then if(left({{ column }}, 2) = '<=', '<=', '<')
        when '>' then if(left({{ column }}, 2) = '>=', '>=', '>')
        when '≤' then '<='
        when '≥' then '>='
    end
{%- endmacro %}
