-- A model of the consumer project that has the same name as a wardcast result table, and reads that table.
select study, value as auroc
from {{ ref('wardcast_metrics') }}
where model = 'ensemble' and split = 'cv' and metric = 'auroc'
