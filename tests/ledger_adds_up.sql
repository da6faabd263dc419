-- For each source table, the counts in `ledger` must sum to its number of rows.
{% set tables = ['person', 'visit_occurrence', 'visit_detail', 'death', 'cohort'] + wardcast.get_clinical_tables() %}

with ledger_counts as (
    select source_table, sum(row_count) as row_count from {{ ref('wardcast_ledger') }}
    group by all
),

source_rows as (
    {% for table in tables %}
    select '{{ table }}' as source_table, count(*) as row_count from {{ wardcast.ref_staging_model(table) }}
    {{ 'union all' if not loop.last }}
    {% endfor %}
)

select source_rows.source_table, source_rows.row_count, ledger_counts.row_count as ledger_count
from source_rows
left join ledger_counts on source_rows.source_table = ledger_counts.source_table
where source_rows.row_count != coalesce(ledger_counts.row_count, 0)
