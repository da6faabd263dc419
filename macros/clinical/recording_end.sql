{#- For each `series` of `cte`, which has day_index, record_count, last_at and exposure, the time of the last record
    before the rate falls below a third. The day is the maximum-likelihood change point of a two-rate Poisson process.

    The log-likelihood ratio must reach 5, a probability of about 1 in 150 when no record follows. After 90 days
    without records, 3 is sufficient. If any record follows, there are more candidate days, and it must reach 9. -#}
{% macro find_recording_end(cte, min_record_count, min_day_count) -%}
    select
        series,
        {{ wardcast.select_last_by('last_at', ['log_likelihood_ratio', 'day_index']) }} filter (
            where log_likelihood_ratio >= case when later_count > 0 then 9 when later_days >= 90 then 3 else 5 end
        ) as ends_at,
        max(last_at) as last_at,
        cast(sum(record_count) as bigint) as record_count
    from (
        select
            *,
            case
                when
                    record_count > 0 and earlier_count >= {{ min_record_count }} and earlier_days >= {{ min_day_count }}
                    and earlier_exposure > 0 and 3 * later_count * earlier_exposure < earlier_count * later_exposure
                    then
                        earlier_count * ln(earlier_count / earlier_exposure)
                        + later_count * ln(greatest(later_count, 1) / later_exposure)
                        - (earlier_count + later_count)
                        * ln((earlier_count + later_count) / (earlier_exposure + later_exposure))
            end as log_likelihood_ratio
        from (
            select
                *,
                cast(sum(record_count) over days_to_date as double) as earlier_count,
                cast(sum(exposure) over days_to_date as double) as earlier_exposure,
                count(last_at) over days_to_date as earlier_days,
                cast((sum(record_count) over all_days) - sum(record_count) over days_to_date as double) as later_count,
                cast((sum(exposure) over all_days) - sum(exposure) over days_to_date as double) as later_exposure,
                (max(day_index) over all_days) - day_index as later_days
            from {{ cte }}
            window
                days_to_date as (partition by series order by day_index),
                all_days as (partition by series)
        ) as cumulative_counts
    ) as change_points
    group by series
{%- endmacro %}
