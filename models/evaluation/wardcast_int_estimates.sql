-- Each model's metrics, and its differences from the ensemble.
select *, {{ wardcast.select_is_synthetic() }} from {{ wardcast.ref_evidence_table('estimates') }}
