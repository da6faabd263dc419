-- One paragraph per study that summarises its evidence. It is intended for sharing, so it has no figure that is based
-- on 1 to 10 people.
{{ config(alias='evidence_statements', schema=none, docs={'show': true}) }}

with studies as (select * from {{ ref('wardcast_studies') }}),

fits as (select * from {{ ref('wardcast_fits') }}),

metrics as (
    select * from {{ ref('wardcast_metrics') }}
    where model = 'ensemble'
),

main_splits as (
    select study, split, n, people, {{ wardcast.has_enough_people() }} as is_large_enough
    from metrics
    where metric = 'auroc' and split in ('external', 'cv')
    qualify row_number() over (partition by study order by split = 'cv') = 1
),

estimates as (
    select
        metrics.study,
        {% for name in ['auroc', 'average_precision', 'calibration_slope', 'observed_expected'] %}
        coalesce(
            min({{ wardcast.format_estimate('metrics') }}) filter (where metrics.metric = '{{ name }}'), 'unknown'
        ) as {{ name }},
        {% endfor %}
        {% for name in ['alerts_per_1000', 'false_alerts_per_1000', 'missed_per_1000'] %}
        min(metrics.value) filter (where metrics.metric = '{{ name }}') as {{ name }},
        {% endfor %}
        bool_or(metrics.metric = 'auroc' and metrics.ci_low <= 0.5) as may_be_chance,
        bool_or(
            metrics.cell_people > 0 and not {{ wardcast.has_enough_people(['metrics.cell_people']) }}
        ) as has_small_cell
    from metrics
    inner join main_splits on metrics.study = main_splits.study and metrics.split = main_splits.split
    group by metrics.study
),

baselines as (
    select comparisons.*
    from {{ ref('wardcast_comparisons') }} as comparisons
    inner join main_splits on comparisons.study = main_splits.study and comparisons.split = main_splits.split
    where comparisons.metric = 'auroc' and comparisons.role = 'baseline'
        and {{ wardcast.has_enough_people(['comparisons.event_people', 'comparisons.non_event_people']) }}
),

-- `ensemble_saps2` is not an external baseline. A recalibrated score has the same ranking as the supplied score, so it
-- is a candidate only if the supplied score is reversed (AUROC below 0.5).
strongest_baselines as (
    select *
    from baselines
    where model != 'ensemble_saps2' and not exists (
        select 1 from baselines as supplied
        where supplied.study = baselines.study and supplied.model || '_recalibrated' = baselines.model
            and supplied.model_value >= 0.5
    )
    qualify row_number() over (partition by study order by difference, model) = 1
),

other_splits as (
    select
        metrics.study,
        string_agg(
            {{ wardcast.format_estimate('metrics') }} || ' ' || {{ wardcast.format_split('metrics.split') }},
            ' and ' order by metrics.split
        ) as aurocs
    from metrics
    inner join main_splits on metrics.study = main_splits.study and metrics.split != main_splits.split
    where metrics.metric = 'auroc'
        and {{ wardcast.has_enough_people(['metrics.event_people', 'metrics.non_event_people']) }}
    group by metrics.study
),

checked_groups as (
    select distinct checks.study, {{ wardcast.format_group('checks') }} as name, checks.status
    from {{ ref('wardcast_fairness_checks') }} as checks
    where checks.status != 'not_applicable'
),

groups as (
    select study, string_agg(name, ', ' order by name) filter (where status = 'flagged') as flagged from checked_groups
    group by study
)

select
    studies.study,
    main_splits.split,
    strongest_baselines.model as strongest_baseline,
    case
        when not fits.is_fitted then 'No model was fitted (' || fits.reason || '), so there is no evidence to state.'
        when main_splits.study is null
            then 'Model ' || fits.model_version || ' gave risks, but no outcome could be used to judge them.'
        when not coalesce(main_splits.is_large_enough, false)
            then 'Too few people with or without the outcome were evaluated for any claim.'
        else concat_ws(
            ' ',
            format(
                'In {:,} episodes of {:,} people from {}, each starting at {}, '
                || 'using information available by {}, wardcast model {} estimated the risk of {}.',
                main_splits.n,
                main_splits.people,
                if(studies.is_synthetic, 'a synthetic hospital', 'the source''s records'),
                studies.anchor_in_words,
                if(studies.window_after_hours = 0, 'then', format('{:g} hours later', studies.window_after_hours)),
                fits.model_version,
                studies.outcome_in_words
            ),
            format(
                'On people it had not seen, {}, it achieved an AUROC of {}, average precision of {}, '
                || 'a calibration slope of {} and observed/expected of {}.',
                {{ wardcast.format_split('main_splits.split') }},
                estimates.auroc, estimates.average_precision, estimates.calibration_slope, estimates.observed_expected
            ),
            'Its AUROC was ' || other_splits.aurocs || '.',
            case strongest_baselines.verdict
                when 'ensemble_better' then 'It ranked patients clearly better than the strongest baseline.'
                when 'ensemble_worse' then 'It ranked patients clearly worse than the strongest baseline.'
                when 'unclear' then 'It did not rank patients clearly better than the strongest baseline.'
            end,
            case
                when groups.study is null then 'No group was large enough to compare with the rest.'
                when groups.flagged is not null then 'It was clearly less reliable for ' || groups.flagged || '.'
                else 'No group that was large enough to check showed clearly worse calibration or discrimination.'
            end,
            case
                when estimates.has_small_cell then 'Its alerts and errors rest on counts too small to show.'
                else format(
                    'At thresholds set without the test data ({:.3g}% for the final model), 1,000 episodes would bring '
                    || '{:.0f} alerts, {:.0f} of them false, and {:.0f} missed cases.',
                    100 * fits.threshold,
                    estimates.alerts_per_1000, estimates.false_alerts_per_1000, estimates.missed_per_1000
                )
            end,
            case
                when studies.is_synthetic
                    then 'These results show that the method runs, but establish nothing about real patients.'
                when estimates.may_be_chance then 'These results do not show that it predicts better than chance.'
                else
                    'These results support a claim about past patients of this source only. They do not establish '
                    || 'that the model works elsewhere or in future, that its inputs cause the outcome, '
                    || 'or that acting on its alerts helps anyone.'
            end
        )
    end as statement,
    studies.is_synthetic
from studies
inner join fits on studies.study = fits.study
left join main_splits on studies.study = main_splits.study
left join estimates on studies.study = estimates.study
left join strongest_baselines on studies.study = strongest_baselines.study
left join other_splits on studies.study = other_splits.study
left join groups on studies.study = groups.study
order by studies.study
