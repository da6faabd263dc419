-- The ROC, precision-recall and MCC-F1 curves: one point for each distinct risk.
{{ config(alias='curves', schema=none, docs={'show': true}) }}

with threshold_counts as (
    select study, model, split, risk as threshold, sum(label) as events, sum(1 - label) as non_events
    from {{ ref('wardcast_int_held_out_predictions') }}
    where role in ('ensemble', 'baseline', 'recalibrated')
    group by all
),

confusion_counts as (
    select
        study,
        model,
        split,
        threshold,
        cast(sum(events) over at_or_above as bigint) as tp,
        cast(sum(non_events) over at_or_above as bigint) as fp,
        cast(sum(events) over all_thresholds - sum(events) over at_or_above as bigint) as fn,
        cast(sum(non_events) over all_thresholds - sum(non_events) over at_or_above as bigint) as tn
    from threshold_counts
    window
        all_thresholds as (partition by study, model, split),
        at_or_above as (partition by study, model, split order by threshold desc)
)

select
    *,
    tp / nullif(tp + fn, 0) as sensitivity,
    fp / nullif(fp + tn, 0) as false_positive_rate,
    tp / (tp + fp) as ppv,
    2 * tp / (2 * tp + fp + fn) as f1,
    (tp * tn - fp * fn) / nullif(sqrt((tp + fp) * (tn + fn)) * sqrt((tp + fn) * (tn + fp)), 0) as mcc,
    {{ wardcast.select_is_synthetic() }}
from confusion_counts
order by study asc, model asc, split asc, threshold desc
