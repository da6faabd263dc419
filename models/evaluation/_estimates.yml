version: 2

models:
  - name: wardcast_int_estimates
    description: Each model's metrics and its differences from the ensemble, from one set of bootstrap resamples.

  - name: wardcast_int_group_estimates
    description: The metrics, gaps and contrasts of groups, from one set of bootstrap resamples.

  - name: wardcast_fold_metrics
    description: >
      This table has the metrics of each fold, with one row per study, model, split, fold and metric. `fold_summary` has
      their mean and standard error.
    data_tests:
      - wardcast.unique_grain:
          name: wardcast_fold_metrics_grain
          arguments: {columns: [study, model, split, fold, metric]}
    columns:
      - name: study
        description: '{{ doc("wardcast_study") }}'
      - name: split
        description: '{{ doc("wardcast_evidence_split") }}'
      - name: model
        description: '{{ doc("wardcast_evidence_model") }}'
      - name: fold
        description: The fold, as in `splits`.
      - name: metric
        description: '{{ doc("wardcast_metric") }}'
      - name: value
        description: '{{ doc("wardcast_estimate") }}'
      - name: ci_low
        description: The lower bound of the 95% interval, from resamples of people. Only the ensemble has one per fold.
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

  - name: wardcast_decisions
    description: >
      This table shows the consequences of acting at each threshold. It has one row per study, split, model, threshold
      and metric. A threshold that is selected from this table needs validation on new data.
    data_tests:
      - wardcast.unique_grain:
          name: wardcast_decisions_grain
          arguments: {columns: [study, model, split, threshold, metric]}
    columns:
      - name: study
        description: '{{ doc("wardcast_study") }}'
      - name: split
        description: '{{ doc("wardcast_evidence_split") }}'
      - name: model
        description: The ensemble, a baseline, or the policy treat_all or treat_none. Policies have net_benefit only.
      - name: threshold
        description: >
          Episodes with at least this risk are flagged. Thresholds are in steps of 1%, with steps of 0.1% and 0.01%
          below that.
      - name: metric
        description: >
          The name of the metric: tp, fn, fp, tn, sensitivity, specificity, ppv, npv, alerts_per_1000,
          false_alerts_per_1000, missed_per_1000 or net_benefit, which is (tp - fp × threshold / (1 - threshold)) / n.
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
      - name: ensemble_value
        description: The ensemble's value at that threshold, on the episodes that the model scored.
      - name: is_shareable
        description: >
          Whether the threshold belongs to a set whose counts, even in combination, disclose no group of 1 to 10 people.
          Only those thresholds are in the report and the export.
      - name: is_synthetic
        description: '{{ doc("wardcast_is_synthetic") }}'

  - name: wardcast_calibration
    description: >
      This table has the calibration curves, with one row per study, split, ensemble or baseline, and point. The slope,
      intercept, observed/expected ratio and ICI are in `metrics`.
    data_tests:
      - wardcast.unique_grain:
          name: wardcast_calibration_grain
          arguments: {columns: [study, model, split, kind, risk]}
    columns:
      - name: study
        description: '{{ doc("wardcast_study") }}'
      - name: split
        description: '{{ doc("wardcast_evidence_split") }}'
      - name: model
        description: '{{ doc("wardcast_evidence_model") }}'
      - name: kind
        description: >
          The type of point: band (episodes grouped by risk, with over 10 people of each outcome where the data allow)
          or smooth (a spline).
      - name: risk
        description: The predicted risk. For a band, it is the mean risk of its episodes.
      - name: risk_from
        description: The band's lowest risk.
      - name: risk_to
        description: The risk at which the next band starts.
      - name: value
        description: The observed event rate.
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
      - name: is_synthetic
        description: '{{ doc("wardcast_is_synthetic") }}'
