-- Each variable's integer id, which large joins and aggregations use instead of its name, and what reads it.
with sources as (select * from {{ ref('wardcast_int_variable_sources') }}),

variables as (select * from {{ ref('wardcast_variables') }}),

requested as (
    select variable from {{ ref('wardcast_int_study_variables') }}
    union distinct
    select item as variable from {{ ref('wardcast_seed_saps2_points') }}
),

ratio_inputs as (
    select sources.source as variable
    from sources
    inner join requested on sources.variable = requested.variable
    inner join variables on sources.variable = variables.variable
    where variables.operation = 'ratio'
)

select
    variable,
    cast(row_number() over (order by variable) as integer) as variable_id,
    -- A study or SAPS II reads its aggregates.
    variable in (select requested.variable from requested) as is_requested,
    variable in (select ratio_inputs.variable from ratio_inputs) as is_ratio_input
from variables
