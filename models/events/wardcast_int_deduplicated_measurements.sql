-- Every measurement record once, with copies marked and the time that each corrected or cancelled value was replaced.
{{ config(materialized='wardcast_view') }}

select *, cast(null as timestamp) as replaced_at
from {{ ref('wardcast_int_measurement_records') }}
where not has_duplicate_key or rejection_reason is not null
union all
select
    * {{ wardcast.exclude_columns() }} (rejection_reason, replaced_at, is_copy),
    case when is_copy then 'copy' end as rejection_reason,
    replaced_at
from {{ ref('wardcast_int_measurement_versions') }}
