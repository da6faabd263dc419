-- Warnings about the source's follow-up and recording. No message contains a count or a patient's date.
{{ config(materialized='wardcast_view') }}

with studies as (select * from {{ ref('wardcast_studies') }}),

inferences as (select * from {{ ref('wardcast_inferences') }}),

failed_checks as (
    select check_name from {{ ref('wardcast_quality_checks') }}
    where status = 'failed'
),

unlabelled as (select distinct study, unlabelled_reason from {{ ref('wardcast_episodes') }})

select
    unlabelled.study,
    reasons.reason as message_id,
    '' as subject,
    [replace(reasons.meaning, 'No label: ', '')] as arguments
from unlabelled
inner join {{ ref('wardcast_seed_reasons') }} as reasons on unlabelled.unlabelled_reason = reasons.reason
where reasons.reason in ('no_death_table', 'no_deaths_after_discharge', 'before_deaths_start', 'after_visits_end')

union all
select
    studies.study,
    '{{ "deaths_stop_before_data_ends" if wardcast.get_site_setting("data_ends_at") else "deaths_stop_early" }}'
        as message_id,
    '' as subject,
    [left(inferences.value, 7)] as arguments
from studies
inner join inferences
    on inferences.inference = 'deaths_stop_early'
    and inferences.subject = if(studies.outcome = 'death_within_days', 'all deaths', 'hospital deaths')
where studies.outcome like '%death%' and not inferences.is_set

union all
select study, 'data_end_uncertain' as message_id, '' as subject, [] as arguments
from studies
where outcome_setting = 'anywhere'
    and 'dataEndsWithTheVisits' in (select failed_checks.check_name from failed_checks)
    and cast(data_ends_at as string) in (
        select inferences.value from inferences
        where inferences.inference = 'follow_up_end' and inferences.subject = 'admissions'
    )

union all
select study, 'drug_orders_used' as message_id, '' as subject, [] as arguments
from studies
where 'used_as_order' in (select inferences.value from inferences)

union all
select
    study,
    if(
        'measurementsAreMapped' in (select failed_checks.check_name from failed_checks),
        'measurements_not_mapped',
        'vital_signs_not_mapped'
    ) as message_id,
    '' as subject,
    [] as arguments
from studies
where 'vitalSignsAreMapped' in (select failed_checks.check_name from failed_checks)
