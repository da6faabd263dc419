{#- The value of the row that sorts first or last by `keys`. -#}
{% macro select_first_by(value, keys) -%}
    min_by({{ value }}, ({{ keys | join(', ') }}))
{%- endmacro %}


{% macro select_last_by(value, keys) -%}
    max_by({{ value }}, ({{ keys | join(', ') }}))
{%- endmacro %}


{#- A window function: the last value in the frame that is not null. -#}
{% macro select_last_non_null(value) -%}
    {{ adapter.dispatch('select_last_non_null', 'wardcast')(value) }}
{%- endmacro %}


{% macro default__select_last_non_null(value) -%}
    last_value({{ value }} ignore nulls)
{%- endmacro %}


{#- `value` as a decimal, whose sums, unlike floating-point sums, do not depend on row order or thread count. -#}
{% macro cast_decimal(value) -%}
    cast({{ value }} as decimal(18, 6))
{%- endmacro %}


{#- Like cast_decimal, in a type whose products are also exact. -#}
{% macro cast_decimal_factor(value) -%}
    {{ adapter.dispatch('cast_decimal_factor', 'wardcast')(wardcast.cast_decimal(value)) }}
{%- endmacro %}


{% macro default__cast_decimal_factor(value) -%}
    cast({{ value }} as decimal(19, 6))
{%- endmacro %}


{#- The sum of `count` over the rows that satisfy `condition`, or 0 if there are none. -#}
{% macro sum_counts(count, condition='true') -%}
    cast(coalesce(sum({{ count }}) filter (where {{ condition }}), 0) as bigint)
{%- endmacro %}


{#- One bound of the Wilson 95% interval for the proportion `count` / `total`. `sign` is '-' for the lower bound and '+'
    for the upper. -#}
{% macro compute_wilson_bound(count, total, sign) -%}
    case when {{ total }} > 0 then greatest(0, least(1,
        ({{ count }} + 1.920729 {{ sign }} 1.959964 * sqrt({{ count }} * (1 - {{ count }} / {{ total }}) + 0.960365))
        / ({{ total }} + 3.841459)
    )) end
{%- endmacro %}


{#- Unpivots `cte` from one column per name in `aggregates` to one row per non-null aggregate. -#}
{% macro unpivot_aggregates(cte, keys, aggregates) -%}
    select {{ keys | join(', ') }}, aggregate, value
    from (
        select
            {{ keys | join(', ') }},
            {%- for name in aggregates %}
            cast({{ adapter.quote(name) }} as double) as {{ adapter.quote(name) }}{{ ',' if not loop.last }}
            {%- endfor %}
        from {{ cte }}
    ) as typed_aggregates
    unpivot (value for aggregate in (
        {%- for name in aggregates %}{{ adapter.quote(name) }}{{ ', ' if not loop.last }}{% endfor -%}
    ))
{%- endmacro %}


{#- An order by list for the comma-separated `columns`, with nulls last. Spark sorts nulls first by default. -#}
{% macro order_nulls_last(columns) -%}
    {{ columns.split(', ') | join(' asc nulls last, ') }} asc nulls last
{%- endmacro %}
