models:
  - name: wardcast_fairness
    description: >
      This table has the ensemble's metrics within each group. It has one row per study, split, group and metric.
    data_tests:
      - wardcast.unique_grain:
          name: wardcast_fairness_grain
          arguments: {columns: [study, split, attribute, level, metric]}
    columns:
      - name: study
        description: '{{ doc("wardcast_study") }}'
      - name: split
        description: '{{ doc("wardcast_evidence_split") }}'
      - name: attribute
        description: '{{ doc("wardcast_attribute") }}'
      - name: level
        description: The group, such as female or 2023.
      - name: metric
        description: >
          The name of the metric: tp, fn, fp, tn, flag_rate, sensitivity (the true positive rate), false_positive_rate,
          ppv, auroc, brier, observed_expected, calibration_intercept or calibration_slope.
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

  - name: wardcast_fairness_pooled
    description: >
      This table has the ensemble's metrics over the pooled groups that have 10 or fewer people of either outcome. It
      has one row per study, split, attribute and metric. The report shows it instead of those groups.
    data_tests:
      - wardcast.unique_grain:
          name: wardcast_fairness_pooled_grain
          arguments: {columns: [study, split, attribute, metric]}
    columns:
      - name: study
        description: '{{ doc("wardcast_study") }}'
      - name: split
        description: '{{ doc("wardcast_evidence_split") }}'
      - name: attribute
        description: '{{ doc("wardcast_attribute") }}'
      - name: group_count
        description: The number of groups that are pooled.
      - name: metric
        description: The name of the metric, as in `fairness`.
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

  - name: wardcast_fairness_gaps
    description: >
      This table has the largest difference between two groups, with one row per study, split, attribute and criterion.
      A group is compared only if the denominator of its rate has over 10 people.
    data_tests:
      - wardcast.unique_grain:
          name: wardcast_fairness_gaps_grain
          arguments: {columns: [study, split, attribute, criterion]}
    columns:
      - name: study
        description: '{{ doc("wardcast_study") }}'
      - name: split
        description: '{{ doc("wardcast_evidence_split") }}'
      - name: attribute
        description: '{{ doc("wardcast_attribute") }}'
      - name: criterion
        description: >
          The fairness criterion: demographic_parity (flag rate), equal_opportunity (sensitivity), equalised_odds (the
          larger of the gaps in sensitivity and false positive rate) or predictive_parity (PPV).
      - name: gap
        description: The highest rate minus the lowest.
      - name: ci_low
        description: >
          The lower bound of a 95% interval that is adjusted for all pairs of groups. Zero means that chance could
          explain the gap.
      - name: ci_high
        description: '{{ doc("wardcast_ci_high") }}'
      - name: metric
        description: The rate that the gap is measured in.
      - name: highest
        description: The group with the highest rate.
      - name: lowest
        description: The group with the lowest rate.
      - name: group_count
        description: The number of groups that were compared.
      - name: n
        description: '{{ doc("wardcast_evaluated_n") }}'
      - name: events
        description: '{{ doc("wardcast_evaluated_events") }}'
      - name: reason
        description: '{{ doc("wardcast_estimate_reason") }}'
      - name: is_synthetic
        description: '{{ doc("wardcast_is_synthetic") }}'

  - name: wardcast_fairness_checks
    description: >
      This table compares each group with all other people. It has one row per study, split, group and metric. A flagged
      row is reported in `warnings`.
    data_tests:
      - wardcast.unique_grain:
          name: wardcast_fairness_checks_grain
          arguments: {columns: [study, split, attribute, level, metric]}
    columns:
      - name: study
        description: '{{ doc("wardcast_study") }}'
      - name: split
        description: '{{ doc("wardcast_evidence_split") }}'
      - name: attribute
        description: '{{ doc("wardcast_attribute") }}'
      - name: level
        description: The group, such as female or 2023.
      - name: metric
        description: The metric that is compared, which is calibration_intercept or auroc.
      - name: difference
        description: The group's value minus that of the rest. A higher intercept means that its risk is understated.
      - name: ci_low
        description: '{{ doc("wardcast_ci_low") }}'
      - name: ci_high
        description: '{{ doc("wardcast_ci_high") }}'
      - name: adjusted_p_value
        description: The two-sided p-value, multiplied by the number of the study's checks (a Bonferroni adjustment).
      - name: status
        description: >
          The result of the check: flagged, passed or not_applicable. A flag requires an adjusted p-value below 0.01,
          and either an AUROC that is at least 0.05 lower or odds that are miscalibrated by a factor of at least 1.25.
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

unit_tests:
  - name: wardcast_group_is_flagged_only_if_significant_and_above_effect_size
    model: wardcast_fairness_checks
    given:
      - input: ref('wardcast_int_group_estimates')
        format: csv
        rows: |
          study,split,kind,attribute,level,metric,value,p_value
          s,cv,contrast,site,understated,calibration_intercept,0.5,0.001
          s,cv,contrast,site,overstated,calibration_intercept,-0.5,0.001
          s,cv,contrast,site,not_significant,calibration_intercept,0.5,0.002
          s,cv,contrast,site,small_effect,calibration_intercept,0.2,0.001
          s,cv,contrast,site,well_calibrated,calibration_intercept,-0.5,0.001
          s,cv,contrast,site,worse,auroc,-0.06,0.001
          s,cv,contrast,site,better,auroc,0.06,0.001
          s,cv,contrast,site,small_group,auroc,,
      - input: ref('wardcast_fairness')
        format: csv
        rows: |
          study,split,attribute,level,metric,value,ci_low,ci_high
          s,cv,site,understated,calibration_intercept,0.4,0.1,0.7
          s,cv,site,overstated,calibration_intercept,-0.4,-0.7,-0.1
          s,cv,site,not_significant,calibration_intercept,0.4,0.1,0.7
          s,cv,site,small_effect,calibration_intercept,0.3,0.1,0.5
          s,cv,site,well_calibrated,calibration_intercept,-0.05,-0.2,0.1
          s,cv,site,worse,auroc,0.75,0.7,0.8
          s,cv,site,better,auroc,0.85,0.8,0.9
          s,cv,site,small_group,auroc,,,
    expect:
      format: csv
      rows: |
        level,status
        understated,flagged
        overstated,flagged
        not_significant,passed
        small_effect,passed
        well_calibrated,passed
        worse,flagged
        better,passed
        small_group,not_applicable
