models:
  - name: wardcast_drift
    description: >
      This table compares each input of a stored model with its distribution in training. It has one row per study with
      `use_model`, month and input. The model's output appears as variable `risk` with aggregate `score`. No outcomes
      are needed.
    data_tests:
      - wardcast.unique_grain: {arguments: {columns: [study, month, variable, aggregate]}}
      - wardcast.holds:
          name: wardcast_the_source_has_every_input_of_the_model
          arguments: {condition: "status != 'absent' or variable = 'site'"}
          config: {severity: warn}
    columns:
      - name: study
        description: '{{ doc("wardcast_study") }}'
      - name: month
        description: The month of the prediction in the site's time zone, or null for all months together.
      - name: variable
        description: '{{ doc("wardcast_variable") }}'
      - name: aggregate
        description: >
          The feature that represents the variable: its `mean`, `count` or `value`, or one level of a category.
      - name: status
        description: >
          The result of the comparison: stable, values_drifted, recording_drifted, values_and_recording_drifted, absent
          (no episode has the variable) or not_applicable (fewer than 20 people have a value).
      - name: n
        description: The number of scored episodes.
      - name: recorded_n
        description: The number of those episodes that have a value, have the event, or are of that level.
      - name: missing_share
        description: The fraction of episodes with no value. It is always 0 for events and levels.
      - name: training_missing_share
        description: The fraction of training episodes with no value.
      - name: mean
        description: The mean of the non-missing values.
      - name: training_mean
        description: >
          The mean of the non-missing values in training. For risks, it is the mean of the cross-validated risks.
      - name: shift
        description: The difference between the means, in standard deviations of the training data.
      - name: psi
        description: >
          The population stability index of the non-missing values, over up to ten bins of the training distribution.
      - name: people
        description: '{{ doc("wardcast_people") }}'
      - name: recorded_people
        description: The number of distinct people among the `recorded_n` episodes.
      - name: unrecorded_people
        description: The number of distinct people among the other episodes.
      - name: is_synthetic
        description: '{{ doc("wardcast_is_synthetic") }}'

  - name: wardcast_int_store_warnings
    description: Warnings about stored models, for `warnings`.
