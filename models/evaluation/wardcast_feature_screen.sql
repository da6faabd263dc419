-- The univariate AUROC of each feature. A nearly perfect one usually indicates label leakage.
{{ config(alias='feature_screen', schema=none, docs={'show': true}) }}

with labelled as (
    select study, episode_id, person_id, label from {{ ref('wardcast_episodes') }}
    where label is not null and not is_holdout
),

totals as (
    select
        study,
        sum(label) as events,
        sum(1 - label) as non_events,
        count(distinct person_id) filter (where label = 1) as event_people,
        count(distinct person_id) filter (where label = 0) as non_event_people
    from labelled
    group by all
),

value_counts as (
    select
        features.study,
        features.variable,
        features.aggregate,
        features.value,
        sum(labelled.label) as events,
        sum(1 - labelled.label) as non_events
    from {{ ref('wardcast_features') }} as features
    inner join labelled on features.study = labelled.study and features.episode_id = labelled.episode_id
    group by all
),

-- A pair of an event and a non-event counts 1 when the event has the higher value, and a half when they tie.
ranked as (
    select
        *,
        events * (sum(non_events) over at_or_below - non_events / 2) as concordant_pairs
    from value_counts
    window at_or_below as (partition by study, variable, aggregate order by value rows unbounded preceding)
),

recorded as (
    select
        study,
        variable,
        aggregate,
        sum(events) as events,
        sum(non_events) as non_events,
        sum(concordant_pairs) as concordant_pairs
    from ranked
    group by all
),

-- Missingness can also leak the outcome, so missing values are ranked both below and above all others.
aurocs as (
    select
        recorded.study,
        recorded.variable,
        recorded.aggregate,
        totals.events,
        totals.non_events,
        totals.event_people,
        totals.non_event_people,
        recorded.events as recorded_events,
        recorded.events + recorded.non_events as recorded_n,
        totals.events - recorded.events as absent_events,
        totals.non_events - recorded.non_events as absent_non_events,
        (recorded.concordant_pairs + absent_events * absent_non_events / 2) / (totals.events * totals.non_events)
            as base_auroc,
        base_auroc + recorded.events * absent_non_events / (totals.events * totals.non_events) as auroc_missing_low,
        base_auroc + recorded.non_events * absent_events / (totals.events * totals.non_events) as auroc_missing_high,
        0.5 + greatest(abs(auroc_missing_low - 0.5), abs(auroc_missing_high - 0.5)) as auroc
    from recorded
    inner join totals on recorded.study = totals.study
    where totals.events > 0 and totals.non_events > 0
),

-- The standard error of Hanley and McNeil (1982).
bounded as (
    select
        *,
        1.959964 * sqrt(greatest(
            auroc * (1 - auroc)
            + (events - 1) * (auroc / (2 - auroc) - auroc * auroc)
            + (non_events - 1) * (2 * auroc * auroc / (1 + auroc) - auroc * auroc),
            0
        ) / (events * non_events)) as margin,
        {{ wardcast.compute_wilson_bound('recorded_events', 'recorded_n', '-') }} as event_rate_low
    from aurocs
),

-- Features whose presence nearly always coincides with the outcome, in enough distinct people.
markers as (
    select bounded.study, bounded.variable, bounded.aggregate, true as is_marker
    from bounded
    inner join {{ ref('wardcast_features') }} as features
        on bounded.study = features.study
        and bounded.variable = features.variable
        and bounded.aggregate = features.aggregate
    inner join labelled on features.study = labelled.study and features.episode_id = labelled.episode_id
    where bounded.event_rate_low >= 0.85 and bounded.events <= bounded.non_events and labelled.label = 1
    group by bounded.study, bounded.variable, bounded.aggregate
    having {{ wardcast.has_enough_people(['count(distinct labelled.person_id)']) }}
)

select
    study,
    variable,
    aggregate,
    auroc,
    greatest(auroc - margin, 0) as ci_low,
    least(auroc + margin, 1) as ci_high,
    cast(events + non_events as bigint) as n,
    cast(events as bigint) as events,
    cast(recorded_n as bigint) as recorded_n,
    cast(recorded_events as bigint) as recorded_events,
    case
        when {{ wardcast.has_enough_people() }} and auroc >= 0.9 and auroc - margin >= 0.85 then 'ranks_too_well'
        when is_marker then 'marks_the_outcome'
    end as suspicion,
    {{ wardcast.select_is_synthetic() }},
    event_people,
    non_event_people
from bounded
left join markers using (study, variable, aggregate) -- noqa: ST07
order by study asc, auroc desc, variable asc, aggregate asc
