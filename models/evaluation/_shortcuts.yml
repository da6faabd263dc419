models:
  - name: wardcast_feature_screen
    description: >
      This table shows how well each feature predicts the outcome by itself, on the labelled episodes outside the
      holdout. It has one row per study and feature.
    data_tests:
      - wardcast.unique_grain:
          name: wardcast_feature_screen_grain
          arguments: {columns: [study, variable, aggregate]}
    columns:
      - name: study
        description: '{{ doc("wardcast_study") }}'
      - name: variable
        description: '{{ doc("wardcast_variable") }}'
      - name: aggregate
        description: The aggregate, as in `features`.
      - name: auroc
        description: >
          The AUROC of the feature in its better direction, with missing values ranked lowest or highest, whichever is
          better. It is never below 0.5.
      - name: ci_low
        description: The lower bound of Hanley and McNeil's 95% interval, which treats episodes as independent.
      - name: ci_high
        description: '{{ doc("wardcast_ci_high") }}'
      - name: n
        description: '{{ doc("wardcast_evaluated_n") }}'
      - name: events
        description: '{{ doc("wardcast_evaluated_events") }}'
      - name: recorded_n
        description: The number of episodes that have the feature.
      - name: recorded_events
        description: The number of those episodes that had the outcome.
      - name: suspicion
        description: >
          The evidence of leakage, or null if there is none. It is ranks_too_well if the AUROC is at least 0.9 and its
          lower bound is at least 0.85. It is marks_the_outcome if the event rate among episodes that have the feature
          has a lower bound of at least 85%.
      - name: event_people
        description: '{{ doc("wardcast_event_people") }}'
      - name: non_event_people
        description: '{{ doc("wardcast_non_event_people") }}'
      - name: is_synthetic
        description: '{{ doc("wardcast_is_synthetic") }}'

  - name: wardcast_shortcuts
    description: >
      This table shows how much of the cross-validated AUROC could come from how care was recorded. It has one row per
      study and check.
    data_tests:
      - wardcast.unique_grain:
          name: wardcast_shortcuts_grain
          arguments: {columns: [study, check_name]}
    columns:
      - name: study
        description: '{{ doc("wardcast_study") }}'
      - name: check_name
        description: "The name of the check: without_pattern, pattern_only, ignoring_result_times or single_feature."
      - name: status
        description: "The result of the check: flagged, passed or not_applicable."
      - name: auroc
        description: The AUROC of the check's model or feature.
      - name: ci_low
        description: The lower bound of its 95% interval.
      - name: ci_high
        description: '{{ doc("wardcast_ci_high") }}'
      - name: change
        description: That AUROC minus the ensemble's. Null for single_feature.
      - name: change_low
        description: The lower bound of the paired 95% interval of the change.
      - name: change_high
        description: The upper bound of that interval.
      - name: variable
        description: For single_feature, the strongest suspicious feature, or else the strongest of all.
      - name: aggregate
        description: That feature's aggregate.
      - name: n
        description: '{{ doc("wardcast_evaluated_n") }}'
      - name: events
        description: '{{ doc("wardcast_evaluated_events") }}'
      - name: reason
        description: The reason that the check is not applicable.
      - name: event_people
        description: '{{ doc("wardcast_event_people") }}'
      - name: non_event_people
        description: '{{ doc("wardcast_non_event_people") }}'
      - name: is_synthetic
        description: '{{ doc("wardcast_is_synthetic") }}'

unit_tests:
  - name: wardcast_shortcuts_are_flagged_passed_or_not_applicable
    model: wardcast_shortcuts
    given:
      - input: ref('wardcast_fits')
        rows: [{study: with_shortcuts}, {study: no_shortcuts}, {study: unchecked}]
      - input: ref('wardcast_metrics')
        format: csv
        rows: |
          study,split,metric,model,value,ci_low
          with_shortcuts,cv,auroc,without_pattern,0.77,0.75
          with_shortcuts,cv,auroc,pattern_only,0.78,0.75
          with_shortcuts,cv,auroc,ignoring_result_times,0.82,0.8
          no_shortcuts,cv,auroc,without_pattern,0.79,0.75
          no_shortcuts,cv,auroc,pattern_only,0.76,0.7
          no_shortcuts,cv,auroc,ignoring_result_times,0.82,0.8
      - input: ref('wardcast_comparisons')
        format: csv
        rows: |
          study,split,metric,role,model,ensemble_value,difference,ci_low,ci_high
          with_shortcuts,cv,auroc,shortcut,without_pattern,0.8,0.03,0.01,0.05
          with_shortcuts,cv,auroc,shortcut,pattern_only,0.8,0.02,0.01,0.03
          with_shortcuts,cv,auroc,shortcut,ignoring_result_times,0.8,-0.02,-0.03,-0.01
          no_shortcuts,cv,auroc,shortcut,without_pattern,0.8,0.01,0.005,0.015
          no_shortcuts,cv,auroc,shortcut,pattern_only,0.8,0.04,0.02,0.06
          no_shortcuts,cv,auroc,shortcut,ignoring_result_times,0.8,-0.02,-0.05,0.01
      - input: ref('wardcast_feature_screen')
        rows:
          - {study: with_shortcuts, auroc: 0.8, event_people: 50, non_event_people: 450}
          - {study: with_shortcuts, auroc: 0.7, event_people: 50, non_event_people: 450, suspicion: marks_the_outcome}
          - {study: no_shortcuts, auroc: 0.8, event_people: 50, non_event_people: 450}
    expect:
      format: csv
      rows: |
        study,check_name,status
        with_shortcuts,without_pattern,flagged
        with_shortcuts,pattern_only,flagged
        with_shortcuts,ignoring_result_times,flagged
        with_shortcuts,single_feature,flagged
        no_shortcuts,without_pattern,passed
        no_shortcuts,pattern_only,passed
        no_shortcuts,ignoring_result_times,passed
        no_shortcuts,single_feature,passed
        unchecked,without_pattern,not_applicable
        unchecked,pattern_only,not_applicable
        unchecked,ignoring_result_times,not_applicable
        unchecked,single_feature,not_applicable
