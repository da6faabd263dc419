-- The minutes of the day that mean "time unknown", for each timestamp column, concept and record type.
{% set overrides = wardcast.get_time_padding_overrides() %}
{% set column_keys = 'source_table, timestamp_name' %}
{% set group_keys = column_keys ~ ', concept_id, type_concept_id' %}

with minutes as (select * from {{ ref('wardcast_stg_minute_counts') }}),

overrides as (
    {{ wardcast.select_literal_rows(overrides, {'source_table': 'string', 'minute': 'integer'}) }}
),

-- `concept_id = -1` aggregates the whole column. It is the fallback for concepts that have too few rows.
histograms as (
    select * from minutes
    union all
    select
        {{ column_keys }},
        -1 as concept_id,
        -1 as type_concept_id,
        minute,
        sum(row_count) as row_count,
        bit_or(day_bits) as day_bits
    from minutes
    group by {{ column_keys }}, minute
),

with_group_counts as (
    select
        *,
        minute in (0, 1, 1439) as is_day_boundary,
        sum(row_count) over same_group as total_count,
        coalesce(max(case when minute not in (0, 1, 720, 1439) then row_count end) over same_group, 0)
            as largest_ordinary_count,
        coalesce(nth_value(row_count, 3) over (
            partition by {{ group_keys }} order by row_count desc
            rows between unbounded preceding and unbounded following
        ), 0) as third_largest_count,
        -- Daylight saving splits one local midnight, written in UTC, between two minutes an hour apart.
        greatest(
            {% for offset in [60, 1380] %}
            {% for frame in [offset ~ ' preceding', offset ~ ' following'] %}
            coalesce(max(row_count) over (
                partition by {{ group_keys }} order by minute range between {{ frame }} and {{ frame }}
            ), 0),
            {% endfor %}
            {% endfor %}
            0
        ) as adjacent_hour_count
    from histograms
    window same_group as (partition by {{ group_keys }})
),

classified as (
    select
        *,
        {{ wardcast.is_utc_offset_minute('minute') }} and total_count >= 10
        and bit_count(day_bits) >= 3
        and row_count + adjacent_hour_count > 0.5 * total_count
        and least(row_count, adjacent_hour_count) >= 0.1 * total_count
        and row_count + adjacent_hour_count > 3 * third_largest_count as starts_day,
        case
            when is_day_boundary and source_table in ('death', 'person') then true
            when minute = 0 and source_table in ('cohort', 'condition_occurrence') then true
            when not is_day_boundary and (row_count < 10 or bit_count(day_bits) < 5) then false
            when is_day_boundary or minute = 720
                then row_count > 0.5 * total_count or row_count > greatest(3 * largest_ordinary_count, 9)
            when minute % 60 = 0 then row_count > 0.5 * total_count
            else row_count >= 0.9 * total_count
        end as is_dominant
    from with_group_counts
),

-- An export pads with one constant. If whole columns are dominated by several different off-hour minutes, those minutes
-- are a charting schedule and not padding.
off_hour_minutes as (
    select count(distinct minute) > 1 as is_schedule from classified
    where concept_id = -1 and is_dominant and not is_day_boundary and minute % 60 != 0 and not starts_day
)

select
    classified.source_table,
    classified.timestamp_name,
    classified.concept_id,
    classified.type_concept_id,
    classified.minute,
    classified.starts_day or coalesce(whole_columns.starts_day, false) as starts_day,
    cast(classified.row_count as bigint) as row_count
from classified
cross join off_hour_minutes
left join classified as whole_columns
    on classified.source_table = whole_columns.source_table
    and classified.timestamp_name = whole_columns.timestamp_name
    and classified.minute = whole_columns.minute
    and whole_columns.concept_id = -1
left join overrides on classified.source_table = overrides.source_table and classified.minute = overrides.minute
where classified.concept_id != -1 and case
    when classified.source_table in (select overridden.source_table from overrides as overridden)
        then overrides.minute is not null
    when whole_columns.starts_day then true
    when off_hour_minutes.is_schedule and not classified.is_day_boundary and classified.minute % 60 != 0 then false
    -- A drug is often scheduled at one time of day, so only the whole column is evidence of padding at such a time.
    when classified.source_table = 'drug_exposure' and not classified.is_day_boundary then whole_columns.is_dominant
    when classified.is_dominant or classified.starts_day then true
    else whole_columns.is_dominant and (classified.total_count < 10 or classified.row_count = classified.total_count)
end
