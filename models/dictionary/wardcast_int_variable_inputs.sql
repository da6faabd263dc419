-- The direct inputs of each computed variable, one row per input.
with variables as (select * from {{ ref('wardcast_variables') }}),

inputs as (
    select variable, operation, lookback_minutes, inputs, {{ wardcast.unnest_list('inputs') }} as input
    from variables
    where operation is not null
)

select distinct
    variable,
    operation,
    input,
    input = split_part(inputs, '|', 1) as is_first,
    lookback_minutes
from inputs
