{#- Each random draw is a function of the seed, the draw's `name` and the row's `key`, so it does not depend on threads
    or row order. It uses MD5 because hash() may differ between DuckDB versions. -#}

{#- A uniform draw from the open interval (0, 1). -#}
{% macro draw_uniform(name, key) -%}
    (((md5_number_lower(concat_ws('|', '{{ wardcast.get_demo_settings().seed }}|{{ name }}', {{ key }})) >> 32) + 0.5::double) / 4294967296)
{%- endmacro %}


{#- An approximately standard normal draw, by Tukey's lambda quantile function. It needs one uniform draw, and its
    absolute value is below 5. -#}
{% macro draw_normal(name, key) -%}
    {%- set uniform = wardcast.draw_uniform(name, key) -%}
    (4.91 * (pow({{ uniform }}, 0.14) - pow(1 - {{ uniform }}, 0.14)))
{%- endmacro %}


{% macro draw_bernoulli(name, key, probability) -%}
    ({{ wardcast.draw_uniform(name, key) }} < {{ probability }})
{%- endmacro %}


{% macro draw_bernoulli_logit(name, key, log_odds) -%}
    {{ wardcast.draw_bernoulli(name, key, '1 / (1 + exp(-(' ~ log_odds ~ ')))') }}
{%- endmacro %}


{#- A log-normal duration in whole minutes, so that sums of durations are exact. -#}
{% macro draw_minutes(name, key, median_hours, sigma) -%}
    cast(ceil(60 * ({{ median_hours }}) * exp({{ sigma }} * {{ wardcast.draw_normal(name, key) }})) as bigint)
{%- endmacro %}


{#- Left joins, as `alias`, one row of wardcast_seed_demo_choices whose `kind` is `choice_type`, drawn with probability
    `share`. If the shares sum to less than 1, the remaining rows get nulls. -#}
{% macro join_random_choice(choice_type, key, alias=none) -%}
    {%- set alias = alias or choice_type -%}
    left join (
        select *, sum(cast(share as decimal(5, 4))) over (order by concept_id) as cumulative_share
        from {{ ref('wardcast_seed_demo_choices') }}
        where kind = '{{ choice_type }}'
    ) as {{ alias }}
        on {{ wardcast.draw_uniform(alias, key) }} >= {{ alias }}.cumulative_share - cast({{ alias }}.share as decimal(5, 4))
        and {{ wardcast.draw_uniform(alias, key) }} < {{ alias }}.cumulative_share
{%- endmacro %}
