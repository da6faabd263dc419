-- Warnings about each study's data and design. No message contains a count of episodes.
{{ config(materialized='wardcast_view') }}

with studies as (select * from {{ ref('wardcast_studies') }}),

fits as (select * from {{ ref('wardcast_fits') }}),

failed_checks as (
    select string_agg(distinct source_table, ', ' order by source_table) as names
    from {{ ref('wardcast_quality_checks') }}
    where status = 'failed'
        and check_name not in ('dataEndsWithTheVisits', 'measurementsAreMapped', 'vitalSignsAreMapped')
),

unknown_units as (
    select string_agg(variable, ', ' order by variable) as names
    from {{ ref('wardcast_variable_audit') }}
    where unknown_unit + ambiguous_unit > 0
),

outcomes as (
    select study, count(label) / count(*) as labelled_share, count(*) filter (where died_first) as died_first
    from {{ ref('wardcast_episodes') }}
    where exclusion is null
    group by study
)

select study, 'synthetic_data' as message_id, '' as subject, [] as arguments
from studies
where is_synthetic

union all
select study, 'not_fitted' as message_id, '' as subject, [reason] as arguments
from fits
where not is_fitted

union all
select study, 'few_events' as message_id, '' as subject, [] as arguments
from (
    -- A model stored without person counts has only those of episodes, which are an upper bound.
    select study, coalesce(least(event_people, non_event_people), least(events, n - events)) as minority_count from fits
    where is_fitted
    union all
    select study, least(event_people, non_event_people) as minority_count from {{ ref('wardcast_metrics') }}
    where model = 'ensemble' and split = 'external' and metric = 'auroc'
) as samples
where minority_count < 100
group by study

union all
select study, 'cohort_from_discharge_codes' as message_id, '' as subject, [] as arguments
from studies
where cohort_timing = 'discharge_codes'

union all
select study, 'cohort_from_table' as message_id, '' as subject, [] as arguments
from studies
where cohort_timing = 'cohort_table'

union all
select
    splits.study,
    if(bool_or(splits.is_done), 'split_partly_done', 'split_not_done') as message_id,
    splits.split as subject,
    [splits.split, min(splits.reason)] as arguments
from {{ ref('wardcast_splits') }} as splits
inner join fits on splits.study = fits.study
where fits.is_fitted
group by splits.study, splits.split
having not bool_and(splits.is_done)

union all
select study, 'split_too_small' as message_id, split as subject, [split] as arguments
from {{ ref('wardcast_metrics') }}
where model = 'ensemble' and metric = 'auroc' and split not in ('cv', 'external')
    and not {{ wardcast.has_enough_people() }}

union all
select
    study,
    if(count(value) = 0, 'score_unmatched', 'score_incomplete') as message_id,
    score as subject,
    [score] as arguments
from {{ ref('wardcast_int_supplied_scores') }}
group by study, score
having count(value) < 0.9 * count(*)

union all
select study, 'many_unlabelled' as message_id, '' as subject, [] as arguments
from outcomes
where labelled_share < 0.9

union all
select study, 'death_counts_as_no_event' as message_id, '' as subject, [] as arguments
from outcomes
where died_first > 0

union all
select
    study,
    'variable_' || flag as message_id,
    concat_ws(' ', variable, year) as subject,
    [variable, cast(year as string), detail] as arguments
from {{ ref('wardcast_variable_flags') }}

union all
select studies.study, 'quality_checks_failed' as message_id, '' as subject, [failed_checks.names] as arguments
from studies
inner join failed_checks on failed_checks.names is not null

union all
select studies.study, 'units_not_read' as message_id, '' as subject, [unknown_units.names] as arguments
from studies
inner join unknown_units on unknown_units.names is not null
