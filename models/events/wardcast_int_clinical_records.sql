-- Clinical rows with their times resolved. A row occurred in [`occurred_at`, `occurred_by`), and `resulted_at` is the
-- upper bound of its recorded result time. On Spark this is a table, because Spark would plan and scan a view once for
-- each CTE that reads it.
{{ config(materialized='wardcast_view' if wardcast.is_on_duckdb() else 'wardcast_table') }}

with source_records as (
    select *, {{ wardcast.parse_value_status('value_text') }} as text_status
    from {{ ref('wardcast_stg_clinical_rows') }}
),

intervals as (
    {{ wardcast.resolve_intervals('source_records', ['occurred', 'recorded']) }}
),

statuses as (
    select concept_id, min(role) as status from {{ ref('wardcast_int_concept_roles') }}
    where role in ('cancelled', 'denied', 'noninvasive_mode', 'standby_mode')
    group by all
)

select
    intervals.* {{ wardcast.exclude_columns() }} (occurred_by),
    -- A sample precedes its result.
    if(
        intervals.recorded_by between intervals.occurred_at and intervals.occurred_by,
        intervals.recorded_by,
        intervals.occurred_by
    ) as occurred_by,
    intervals.occurred_is_date_only as is_date_only,
    -- A result time over a day before its sample is a placeholder.
    case when intervals.recorded_at >= {{ wardcast.add_hours('intervals.occurred_at', -24) }}
        then intervals.recorded_by
    end as resulted_at,
    coalesce(statuses.status, intervals.text_status) as value_status,
    case
        when intervals.parse_error is not null then 'unreadable'
        when intervals.person_id is null then 'no_id'
        when intervals.occurred_at is null then 'no_time'
        when intervals.recorded_precision = 'never' then 'pending'
        when intervals.value is null and intervals.text_status = 'pending' then 'pending'
    end as rejection_reason
from intervals
left join statuses on intervals.value_concept_id = statuses.concept_id
