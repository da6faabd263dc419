models:
  - name: wardcast_design_metrics
    description: >
      This table shows a model's cross-validated performance with other windows, sample sizes, class ratios and
      scalings. It has one row per study, analysis, setting and metric, and is empty unless a study has a `design`.
      People in the holdout are excluded.
    data_tests:
      - wardcast.unique_grain:
          name: wardcast_design_metrics_grain
          arguments: {columns: [study, analysis, setting, metric]}
    columns:
      - name: study
        description: '{{ doc("wardcast_study") }}'
      - name: analysis
        description: "The design analysis: `window`, `sample_size`, `class_ratio` or `scaling`."
      - name: setting
        description: The setting of the experiment, such as `0 h before, 24 h after, at_risk`, `500`, `90:10` or `raw`.
      - name: metric
        description: '{{ doc("wardcast_metric") }}'
      - name: value
        description: '{{ doc("wardcast_estimate") }}'
      - name: ci_low
        description: '{{ doc("wardcast_ci_low") }}'
      - name: ci_high
        description: '{{ doc("wardcast_ci_high") }}'
      - name: n
        description: >
          The number of episodes that the experiment is tested on. It is null for a window that reveals the outcome.
      - name: events
        description: '{{ doc("wardcast_evaluated_events") }}'
      - name: reason
        description: The reason that the experiment was not fitted, or that the estimate or its interval is null.
      - name: event_rate
        description: The ratio of `events` to `n`.
      - name: reference
        description: >
          The setting that this one is compared with, on the same episodes: the study's configured window (or else the
          longest), all episodes, or the study's configured scaling. It is null where experiments have different
          episodes.
      - name: difference
        description: This experiment's value minus that of the reference.
      - name: difference_low
        description: The lower bound of the difference's 95% interval, from the same resamples of people.
      - name: difference_high
        description: The upper bound of that interval.
      - name: model
        description: "The model that was fitted: `ensemble`, or the name of a single learner."
      - name: position
        description: The position of the experiment in the order of the study's analyses, starting at 1.
      - name: window_before_hours
        description: The number of hours from the start of the experiment's window to the anchor.
      - name: window_after_hours
        description: The number of hours from the anchor to the experiment's prediction.
      - name: population
        description: >
          For `window`, the episodes that are evaluated: `at_risk` is all those at risk at the experiment's prediction
          time, and `common` is those that all fitted experiments share.
      - name: sample_size
        description: For `sample_size`, the requested number of episodes.
      - name: event_percent
        description: For `class_ratio`, the percentage of episodes with the outcome.
      - name: scaling
        description: The `scaling` setting that the experiment was fitted with.
      - name: sampled_n
        description: >
          The number of episodes sampled for training. Each fold's model trains on the other folds of this sample.
      - name: sampled_events
        description: The number of those episodes that had the outcome.
      - name: features
        description: The number of candidate features in those episodes, after the coverage filter.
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

  - name: wardcast_int_design_windows
    description: For each study with a `design`, one row for its configured window and one for each grid point.

  - name: wardcast_int_design_episodes
    description: One row per study or grid point, and labelled episode outside the holdout.
