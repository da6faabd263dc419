-- The relations to publish, and where. In the analysts' copy `features` is a view, over a table with one row
-- for each episode, variable and period.
{% set aggregates_table = 'wardcast_internal.feature_aggregates' %}

with relations as (
    {{ wardcast.select_result_relations(wardcast.list_result_tables()) }}
),

published as (
    select
        name,
        relation,
        case when name = 'features' then {{ wardcast.quote_literal(wardcast.unpivot_features(aggregates_table)) }} end
            as view_query
    from relations
    union all
    select
        '{{ aggregates_table }}' as name,
        {{ wardcast.quote_literal(ref('wardcast_int_study_aggregates') | string) }} as relation,
        null as view_query
)

select *, {{ wardcast.select_is_synthetic() }}, {{ wardcast.select_output_settings() }}
from published
