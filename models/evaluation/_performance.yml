models:
  - name: wardcast_int_held_out_predictions
    description: One row per study, model, split and labelled episode, with its held-out risk and flag.

  - name: wardcast_metrics
    description: >
      This table has each model's performance over the held-out episodes of all folds together. It has one row per
      study, model, split and metric.
    data_tests:
      - wardcast.unique_grain:
          name: wardcast_metrics_grain
          arguments: {columns: [study, model, split, metric]}
      - wardcast.holds:
          name: wardcast_metrics_have_an_interval_or_a_reason
          arguments:
            condition: (value is not null and ci_low <= ci_high) or reason is not null
    columns:
      - name: study
        description: '{{ doc("wardcast_study") }}'
      - name: model
        description: '{{ doc("wardcast_evidence_model") }}'
      - name: split
        description: '{{ doc("wardcast_evidence_split") }}'
      - name: metric
        description: '{{ doc("wardcast_metric") }}'
      - name: value
        description: '{{ doc("wardcast_estimate") }}'
      - name: ci_low
        description: '{{ doc("wardcast_ci_low") }}'
      - name: ci_high
        description: '{{ doc("wardcast_ci_high") }}'
      - name: n
        description: '{{ doc("wardcast_evaluated_n") }}'
      - name: events
        description: '{{ doc("wardcast_evaluated_events") }}'
      - name: reason
        description: '{{ doc("wardcast_estimate_reason") }}'
      - name: people
        description: '{{ doc("wardcast_people") }}'
      - name: event_people
        description: '{{ doc("wardcast_event_people") }}'
      - name: non_event_people
        description: '{{ doc("wardcast_non_event_people") }}'
      - name: cell_people
        description: '{{ doc("wardcast_cell_people") }}'
      - name: is_synthetic
        description: '{{ doc("wardcast_is_synthetic") }}'

  - name: wardcast_fold_summary
    description: >
      This table has the mean of each metric over the folds, as the EHR-ML paper reports it. It has one row per study,
      model, split and metric. Folds share training rows, so the standard error is only approximate.
    columns:
      - name: study
        description: '{{ doc("wardcast_study") }}'
      - name: model
        description: '{{ doc("wardcast_evidence_model") }}'
      - name: split
        description: '{{ doc("wardcast_evidence_split") }}'
      - name: metric
        description: '{{ doc("wardcast_metric") }}'
      - name: mean
        description: The unweighted mean over the folds that have a value.
      - name: standard_error
        description: The standard deviation of the folds' values, divided by the square root of `folds`.
      - name: folds
        description: The number of folds that have a value.
      - name: n
        description: '{{ doc("wardcast_evaluated_n") }}'
      - name: events
        description: '{{ doc("wardcast_evaluated_events") }}'
      - name: reason
        description: The reason that the mean or the standard error is null.
      - name: is_synthetic
        description: '{{ doc("wardcast_is_synthetic") }}'

  - name: wardcast_comparisons
    description: >
      This table has the difference between the ensemble and each other model, paired on the same episodes and bootstrap
      resamples. It has one row per study, model, split and metric.
    data_tests:
      - wardcast.unique_grain:
          name: wardcast_comparisons_grain
          arguments: {columns: [study, model, split, metric]}
    columns:
      - name: study
        description: '{{ doc("wardcast_study") }}'
      - name: model
        description: '{{ doc("wardcast_evidence_model") }}'
      - name: role
        description: "The role of the model: member, baseline or shortcut."
      - name: split
        description: '{{ doc("wardcast_evidence_split") }}'
      - name: metric
        description: '{{ doc("wardcast_metric") }}'
      - name: ensemble_value
        description: The ensemble's value on the episodes that the model scored.
      - name: model_value
        description: The model's value.
      - name: difference
        description: The ensemble's value minus the model's.
      - name: ci_low
        description: '{{ doc("wardcast_ci_low") }}'
      - name: ci_high
        description: '{{ doc("wardcast_ci_high") }}'
      - name: verdict
        description: >
          The result of the comparison: ensemble_better, ensemble_worse, or unclear when the interval contains zero.
          Lower is better for brier and ici. It is not adjusted for the number of comparisons.
      - name: n
        description: '{{ doc("wardcast_evaluated_n") }}'
      - name: events
        description: '{{ doc("wardcast_evaluated_events") }}'
      - name: reason
        description: '{{ doc("wardcast_estimate_reason") }}'
      - name: people
        description: '{{ doc("wardcast_people") }}'
      - name: event_people
        description: '{{ doc("wardcast_event_people") }}'
      - name: non_event_people
        description: '{{ doc("wardcast_non_event_people") }}'
      - name: is_synthetic
        description: '{{ doc("wardcast_is_synthetic") }}'

  - name: wardcast_curves
    description: >
      This table has the points of the ROC, precision-recall and MCC-F1 curves. It has one row per study, split,
      ensemble or baseline, and distinct risk. `decisions` has confidence intervals at fixed thresholds.
    columns:
      - name: study
        description: '{{ doc("wardcast_study") }}'
      - name: model
        description: '{{ doc("wardcast_evidence_model") }}'
      - name: split
        description: '{{ doc("wardcast_evidence_split") }}'
      - name: threshold
        description: Episodes with at least this risk count as flagged.
      - name: tp
        description: The number of flagged episodes with the outcome.
      - name: fp
        description: The number of flagged episodes without the outcome.
      - name: fn
        description: The number of unflagged episodes with the outcome.
      - name: tn
        description: The number of unflagged episodes without the outcome.
      - name: sensitivity
        description: The fraction of events that are flagged, also called recall. It is null if there are no events.
      - name: false_positive_rate
        description: The fraction of non-events that are flagged. It is null if there are no non-events.
      - name: ppv
        description: The fraction of flagged episodes that have the outcome, also called precision.
      - name: f1
        description: The harmonic mean of sensitivity and PPV.
      - name: mcc
        description: >
          The Matthews correlation coefficient. The MCC-F1 curve plots (mcc + 1) / 2. It is null if every episode is
          flagged, or if there is only one class.
      - name: is_synthetic
        description: '{{ doc("wardcast_is_synthetic") }}'
