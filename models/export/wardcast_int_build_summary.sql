-- The lines that a build prints at its end: each study's headline figure, its alarms and its report.
with reports as (select * from {{ ref('wardcast_reports') }}),

fits as (select * from {{ ref('wardcast_fits') }}),

statements as (select * from {{ ref('wardcast_evidence_statements') }}),

aurocs as (
    select * from {{ ref('wardcast_metrics') }}
    where model = 'ensemble' and metric = 'auroc' and {{ wardcast.has_enough_people() }}
)

select
    fits.study,
    1 as position,
    fits.study || ': ' || case
        when not fits.is_fitted then 'no model'
        when statements.split is null then concat('scored, and not evaluated', ' because ' || skipped.reason)
        else coalesce(
            'AUROC ' || {{ wardcast.format_estimate('aurocs') }} || ' ' || {{ wardcast.format_split('aurocs.split') }},
            'too few people with or without the outcome for an AUROC'
        )
    end || if(fits.is_synthetic, ', on synthetic data', '') as line
from fits
inner join statements on fits.study = statements.study
left join {{ ref('wardcast_splits') }} as skipped on fits.study = skipped.study and skipped.split = 'external'
left join aurocs on statements.study = aurocs.study and statements.split = aurocs.split
union all
select study, 2 as position, '  Alarm: ' || message as line from {{ ref('wardcast_warnings') }}
where severity = 'alarm'
union all
select study, 3 as position, '  Report: ' || path as line from reports
