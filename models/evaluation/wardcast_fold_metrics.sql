-- Every model's metrics in each fold.
{{ config(alias='fold_metrics', schema=none, docs={'show': true}) }}

select *, {{ wardcast.select_is_synthetic() }} from {{ wardcast.ref_evidence_table('fold_metrics') }}
order by study, split, model, fold, metric
