-- Every metric of every experiment in the design analyses.
{{ config(alias='design_metrics', schema=none, docs={'show': true}) }}

select * from {{ ref('wardcast_int_design_estimates') }}
order by study, position, metric
