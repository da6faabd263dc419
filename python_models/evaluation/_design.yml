models:
  - name: wardcast_int_design_estimates
    description: >
      Fits each experiment of the design analyses, or reads it from the cache. Its rows are those of `design_metrics`.

  - name: wardcast_design_summary
    description: This table has the conclusion of each design analysis. It has one row per study and analysis.
    config: {alias: design_summary, schema: null, docs: {show: true}}
    data_tests:
      - wardcast.unique_grain:
          name: wardcast_design_summary_grain
          arguments: {columns: [study, analysis]}
    columns:
      - name: study
        description: '{{ doc("wardcast_study") }}'
      - name: analysis
        description: The analysis, as in `design_metrics`.
      - name: model
        description: "The model that was fitted: `ensemble`, or the name of a single learner."
      - name: suggested_setting
        description: >
          The suggested `setting` of `design_metrics`: the earliest window within 0.01 AUROC of the best, the sample
          size at which the learning curve plateaus, or the best scaling. It is null for `class_ratio`, and where there
          is no suggestion.
      - name: finding
        description: >
          The result in a few sentences. It contains no count from 1 to 10, and no figure from which one could be
          derived.
      - name: caution
        description: An explanation of why a setting that is selected from these analyses needs validation on new data.
      - name: riley_minimum
        description: >
          For `sample_size`, the minimum number of episodes that meets all three criteria of Riley and others (2019).
      - name: riley_parameters
        description: >
          The number of predictor parameters that `riley_minimum` assumes. By default, it is the number of candidate
          features.
      - name: riley_r_squared
        description: >
          The Cox-Snell R² that `riley_minimum` assumes, derived from the AUROC on all episodes and the event rate.
      - name: design
        description: The study's `design` setting, as JSON.
      - name: is_synthetic
        description: '{{ doc("wardcast_is_synthetic") }}'
