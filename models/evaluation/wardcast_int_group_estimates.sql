-- The metrics, gaps and contrasts of groups of people.
select *, {{ wardcast.select_is_synthetic() }} from {{ wardcast.ref_evidence_table('group_estimates') }}
