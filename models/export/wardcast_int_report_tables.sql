-- The only tables that a report can read. None has episode-level or person-level rows.
with relations as (
    {{ wardcast.select_result_relations(wardcast.list_result_tables('is_in_report')) }}
)

select name, relation from relations
union all
select 'embedding_cells' as name, {{ wardcast.quote_literal(ref('wardcast_int_embedding_cells') | string) }} as relation
