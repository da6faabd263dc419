-- The group of each care site that a study's `site_groups` covers, or the validation error of that setting.
{{ config(post_hook="{{ wardcast.raise_listed_errors(this) }}") }}

{% set by_location, by_name = [], [] %}
{% for study in wardcast.get_studies() if study.site_groups %}
{% do by_location.append({'study': study.study}) if study.site_groups is string %}
{% for site_group, sites in (study.site_groups.items() if study.site_groups is mapping else []) %}
{% for site in sites %}
{% do by_name.append({'study': study.study, 'site_group': site_group, 'site': site}) %}
{% endfor %}
{% endfor %}
{% endfor %}

with care_sites as (select * from {{ ref('wardcast_int_care_sites') }}),

by_location as (
    {{ wardcast.select_literal_rows(by_location, {'study': 'string'}) }}
),

by_name as (
    {{ wardcast.select_literal_rows(by_name, {'study': 'string', 'site_group': 'string', 'site': 'string'}) }}
)

select
    by_location.study,
    care_sites.care_site_id,
    'location ' || care_sites.location_id as site_group,
    case
        when care_sites.care_site_id is null
            then 'studies.' || by_location.study || '.site_groups is location_id, but no care site has a location_id.'
    end as validation_error
from by_location
left join care_sites on care_sites.location_id is not null

union all
select
    by_name.study,
    care_sites.care_site_id,
    min(by_name.site_group) as site_group,
    'studies.' || by_name.study || '.site_groups names "' || min(by_name.site) || case
        when care_sites.care_site_id is null then '", which is neither the name nor the id of a care site.'
        when count(distinct by_name.site_group) > 1 then '" in more than one group.'
    end as validation_error
from by_name
left join care_sites on by_name.site in (care_sites.name, cast(care_sites.care_site_id as string))
group by by_name.study, care_sites.care_site_id
