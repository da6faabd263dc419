-- The cross-validated AUROC of the ensemble and its baselines.
{{ config(enabled=wardcast.is_on_duckdb()) }}

select metrics.study, metrics.model, metrics.value as auroc, metrics.ci_low, metrics.ci_high, metrics.n, metrics.events
from {{ ref('wardcast_metrics') }} as metrics
inner join {{ ref('wardcast_models') }} as models on metrics.study = models.study and metrics.model = models.model
where metrics.metric = 'auroc' and metrics.split = 'cv' and models.role in ('ensemble', 'baseline')
order by metrics.study asc, metrics.value desc
