-- A relation is stale if an input has changed since it was built, has other settings, or is itself stale.
{{ config(materialized='wardcast_view') }}

with recursive records as (
    select
        relation_name,
        record ->> 'settings' as settings_fingerprint,
        record ->> 'fingerprint' as fingerprint,
        cast(record -> 'inputs' as map (varchar, varchar)) as inputs
    from ({{ wardcast.select_lineage_records() }}) as relations
    where json_exists(record, 'fingerprint')
),

edges as (
    select
        relation_name,
        settings_fingerprint,
        unnest(map_keys(inputs)) as input_name,
        unnest(map_values(inputs)) as input_fingerprint
    from records
),

stale as (
    select edges.relation_name
    from edges
    left join records
        on edges.input_name = records.relation_name
        and edges.input_fingerprint = records.fingerprint
        and edges.settings_fingerprint = records.settings_fingerprint
    where records.relation_name is null
    union distinct
    select edges.relation_name
    from edges
    inner join stale on edges.input_name = stale.relation_name
)

select
    relation_name,
    settings_fingerprint,
    fingerprint,
    relation_name in (select stale.relation_name from stale) as is_stale
from records
