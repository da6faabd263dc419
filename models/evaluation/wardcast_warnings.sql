-- All warnings of each study, most severe first. The message templates are in wardcast_seed_warnings.
{{ config(alias='warnings', schema=none, docs={'show': true}) }}

with findings as (
    select * from {{ ref('wardcast_int_data_warnings') }}
    union all
    select * from {{ ref('wardcast_int_source_warnings') }}
    union all
    select * from {{ ref('wardcast_int_model_warnings') }}
    union all
    select * from {{ ref('wardcast_int_store_warnings') }}
),

warnings as (
    {{ wardcast.format_warnings('findings') }}
)

select *, {{ wardcast.select_is_synthetic() }} from warnings
order by study, severity, kind, subject
