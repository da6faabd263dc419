-- Every usable value. A value is current in [`available_at`, `replaced_at`).
{{ config(materialized='wardcast_view') }}

{% set columns = 'person_id, measured_at, measured_by, available_at, replaced_at, value, row_id' %}

select {{ columns }}, bound_operator, variable, variable_id, is_ratio_input
from {{ ref('wardcast_int_deduplicated_measurements') }}
where rejection_reason is null
union all
select {{ columns }}, null as bound_operator, roles.variable, roles.variable_id, roles.is_ratio_input
from {{ ref('wardcast_int_sums') }} as sums
inner join {{ ref('wardcast_int_variable_roles') }} as roles on sums.variable = roles.variable
