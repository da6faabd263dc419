-- The errors, alert rates and net benefit at each risk threshold.
{{ config(alias='decisions', schema=none, docs={'show': true}) }}

select *, {{ wardcast.select_is_synthetic() }} from {{ wardcast.ref_evidence_table('decisions') }}
order by study asc, split asc, model asc, threshold desc, metric asc
