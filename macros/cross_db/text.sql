{#- `value` as a SQL literal. Strings are quoted and escaped. -#}
{% macro quote_literal(value) -%}
    {%- if value is none -%}
        null
    {%- elif value is boolean or value is number -%}
        {{ value | lower }}
    {%- else -%}
        {{ adapter.dispatch('quote_text', 'wardcast')(value | string) }}
    {%- endif -%}
{%- endmacro %}


{% macro default__quote_text(text) -%}
    '{{ text | replace("'", "''") }}'
{%- endmacro %}


{% macro quote_identifier(name) -%}
    {%- set quote = adapter.quote('')[0] -%}
    {{ adapter.quote(name | replace(quote, quote * 2)) }}
{%- endmacro %}


{#- A query that returns `rows` (mappings) with the types in `columns` (name -> type), even if `rows` is empty. -#}
{% macro select_literal_rows(rows, columns) -%}
    select {{ columns | join(', ') }} from (
        values
        {%- for row in rows or [{}] %}
        (
            {%- for name, sql_type in columns.items() -%}
            cast({{ wardcast.quote_literal(row.get(name)) }} as {{ sql_type }}){{ ', ' if not loop.last }}
            {%- endfor -%}
        ){{ ',' if not loop.last }}
        {%- endfor %}
    ) as literal_rows ({{ columns | join(', ') }})
    {{ 'where false' if not rows }}
{%- endmacro %}


{#- One row for each item of the pipe-delimited `text`, such as a|b|c. -#}
{% macro unnest_list(text) -%}
    {{ adapter.dispatch('unnest_list', 'wardcast')(text) }}
{%- endmacro %}


{% macro default__unnest_list(text) -%}
    unnest(split({{ text }}, '|'))
{%- endmacro %}


{#- The unit name `text` in lower case, without spaces, and with the micro and degree signs normalized. -#}
{% macro normalize_unit(text) -%}
    translate(replace(lower({{ text }}), ' ', ''), 'µμº', 'uu°')
{%- endmacro %}


{#- `text` without leading or trailing Unicode spaces. -#}
{% macro trim_whitespace(text) -%}
    {{ adapter.dispatch('trim_whitespace', 'wardcast')(text) }}
{%- endmacro %}


{% macro default__trim_whitespace(text) -%}
    trim({{ text }})
{%- endmacro %}


{#- Whether all of `text` matches the regular expression `pattern`. -#}
{% macro matches_regex(text, pattern) -%}
    {{ adapter.dispatch('matches_regex', 'wardcast')(text, pattern) }}
{%- endmacro %}


{% macro default__matches_regex(text, pattern) -%}
    regexp_full_match({{ text }}, {{ wardcast.quote_literal(pattern) }})
{%- endmacro %}


{#- `text` with every match of the regular expression `pattern` removed. -#}
{% macro remove_regex(text, pattern) -%}
    {{ adapter.dispatch('remove_regex', 'wardcast')(text, pattern) }}
{%- endmacro %}


{% macro default__remove_regex(text, pattern) -%}
    regexp_replace({{ text }}, {{ wardcast.quote_literal(pattern) }}, '', 'g')
{%- endmacro %}


{#- The last eight bytes of the MD5 digest of `text`, as a little-endian integer. -#}
{% macro hash_md5(text) -%}
    {{ adapter.dispatch('hash_md5', 'wardcast')(text) }}
{%- endmacro %}


{% macro default__hash_md5(text) -%}
    md5_number_lower({{ text }})
{%- endmacro %}


{#- The keyword that excludes columns from `*`. DuckDB accepts both, but SQLFluff parses only `exclude` for DuckDB. -#}
{% macro exclude_columns() -%}
    {{ 'exclude' if wardcast.is_on_duckdb() else 'except' }}
{%- endmacro %}
