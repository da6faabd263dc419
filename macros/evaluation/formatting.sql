{#- An estimate and its confidence interval as text, from a `row` with value, ci_low and ci_high. -#}
{% macro format_estimate(row, digits=2) -%}
    format('{:.{{ digits }}f}', {{ row }}.value)
    || coalesce(format(' (95% CI {:.{{ digits }}f} to {:.{{ digits }}f})', {{ row }}.ci_low, {{ row }}.ci_high), '')
{%- endmacro %}


{% macro format_split(split) -%}
    case {{ split }}
        when 'cv' then 'in cross-validation'
        when 'temporal' then 'on later dates'
        when 'site' then 'at sites left out of training'
        when 'holdout' then 'in the holdout'
        when 'external' then 'in external validation'
    end
{%- endmacro %}


{% macro format_group(row) -%}
    format('{} “{}”', replace({{ row }}.attribute, '_', ' '), {{ row }}.level)
{%- endmacro %}


{#- The study, severity, kind, subject and message of each row of `findings`, which has a message_id and arguments. -#}
{% macro format_warnings(findings) -%}
    select
        findings.study,
        messages.severity,
        messages.kind,
        nullif(findings.subject, '') as subject,
        format(
            coalesce(
                messages.template,
                {{ wardcast.raise_sql_error("'wardcast_seed_warnings has no message_id ' || findings.message_id") }}
            ),
            {%- for index in [1, 2, 3] %}
            coalesce(findings.arguments[{{ index }}], ''){{ ',' if not loop.last }}
            {%- endfor %}
        ) as message
    from {{ findings }} as findings
    left join {{ ref('wardcast_seed_warnings') }} as messages on findings.message_id = messages.message_id
{%- endmacro %}
