-- Each care site in the source, with a unique name.
with site_rows as (
    select care_site_id, name, location_id from {{ ref('wardcast_stg_omop__care_site') }}
    union all
    select distinct care_site_id, cast(null as string) as name, cast(null as bigint) as location_id
    from {{ ref('wardcast_int_stay_visits') }}
),

care_sites as (
    select care_site_id, min(name) as name, min(nullif(location_id, 0)) as location_id from site_rows
    where care_site_id is not null
    group by care_site_id
)

select
    care_site_id,
    -- Two hospitals may each have a unit called ICU.
    coalesce(
        name || case when count(*) over (partition by name) > 1 then ' (' || care_site_id || ')' else '' end,
        'site ' || nullif(care_site_id, 0)
    ) as name,
    location_id
from care_sites
