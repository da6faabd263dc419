-- The observed event rates by band of risk, and on a spline.
{{ config(alias='calibration', schema=none, docs={'show': true}) }}

select *, {{ wardcast.select_is_synthetic() }} from {{ wardcast.ref_evidence_table('calibration') }}
order by study, split, model, kind, risk
