-- Each record type in `drug_exposure`, and whether its rows count as events. Orders count only if the source has no
-- administrations. Under 1% of rows is treated as none, because a few miscoded rows would otherwise exclude every
-- order.
with types as (
    select
        type_concept_id,
        {{ wardcast.has_role('type_concept_id', 'drug_administration') }} as is_administration,
        {{ wardcast.has_role('type_concept_id', 'drug_order') }} as is_order,
        row_count
    from (
        select coalesce(type_concept_id, 0) as type_concept_id, count(*) as row_count
        from {{ wardcast.ref_staging_model('drug_exposure') }}
        group by all
    ) as counts
),

inferred as (
    select
        *,
        coalesce(
            {{ wardcast.quote_literal(wardcast.get_site_setting('drug_records')) }},
            if(
                100 * sum(if(is_administration, row_count, 0)) over () >= sum(row_count) over (),
                'administrations',
                'orders'
            )
        ) as drug_records
    from types
)

select *, is_administration or not is_order or drug_records = 'orders' as is_used
from inferred
