version: 2

models:
  - name: wardcast_features
    description: >
      This view has the features of each included episode, computed from the data available at the prediction time. It
      has one row per study, episode, variable and aggregate. If a row is absent, a `count` or `is_` feature is 0 and
      any other feature is missing.
    columns:
      - name: study
        description: '{{ doc("wardcast_study") }}'
      - name: episode_id
        description: '{{ doc("wardcast_episode_id") }}'
      - name: variable
        description: '{{ doc("wardcast_variable") }}'
      - name: aggregate
        description: >
          The aggregate that the feature applies to the variable. Measured values have `min`, `max`, `first`, `last`,
          `mean`, `count`, `sd`, `slope` (per hour), `change` (last minus first), `hours_since_last` and `total`. Events
          have `count`, `history_count` (before the window), `hours_since_first` and `hours_since_last`. The prefix
          `recent_` restricts an aggregate to the last quarter of the window. Context variables have `value` or
          `is_<level>`.
      - name: value
        description: The value of the feature, in the variable's unit where it has one.
      - name: is_synthetic
        description: '{{ doc("wardcast_is_synthetic") }}'

  - name: wardcast_saps2
    description: >
      This table has SAPS II (Le Gall, Lemeshow and Saulnier, JAMA 1993), computed from the data available at the
      prediction time. It has one row per study and included episode.
    data_tests:
      - wardcast.unique_grain:
          name: wardcast_saps2_grain
          arguments: {columns: [study, episode_id]}
    columns:
      - name: study
        description: '{{ doc("wardcast_study") }}'
      - name: episode_id
        description: '{{ doc("wardcast_episode_id") }}'
      - name: age_points
        description: The SAPS II points for age. Null if the item is missing.
      - name: heart_rate_points
        description: The SAPS II points for heart rate. Null if the item is missing.
      - name: systolic_pressure_points
        description: The SAPS II points for systolic pressure. Null if the item is missing.
      - name: temperature_points
        description: The SAPS II points for temperature. Null if the item is missing.
      - name: bun_points
        description: The SAPS II points for urea nitrogen. Null if the item is missing.
      - name: wbc_points
        description: The SAPS II points for white cells. Null if the item is missing.
      - name: potassium_points
        description: The SAPS II points for potassium. Null if the item is missing.
      - name: sodium_points
        description: The SAPS II points for sodium. Null if the item is missing.
      - name: bicarbonate_points
        description: The SAPS II points for bicarbonate. Null if the item is missing.
      - name: bilirubin_points
        description: The SAPS II points for bilirubin. Null if the item is missing.
      - name: gcs_points
        description: The SAPS II points for the Glasgow coma score. Null if the item is missing.
      - name: pao2_fio2_points
        description: >
          The SAPS II points for PaO2/FiO2, which are 0 unless the patient is ventilated. Null if the item is missing.
      - name: urine_output_points
        description: The SAPS II points for urine output, scaled to a day. Null if the item is missing.
      - name: chronic_disease_points
        description: The SAPS II points for AIDS, blood cancer or metastatic cancer. Null if the item is missing.
      - name: admission_points
        description: The SAPS II points for the type of admission. Null if the item is missing.
      - name: score
        description: The sum of the points. A missing item scores 0.
      - name: missing_count
        description: The number of the 15 items that are missing.
      - name: missing_items
        description: The names of the missing items, separated by commas.
      - name: risk
        description: The risk of hospital death by the published formula, not refitted.
      - name: is_synthetic
        description: '{{ doc("wardcast_is_synthetic") }}'

  - name: wardcast_int_saps2_days
    description: One row per study and included episode, with the day that SAPS II covers.

  - name: wardcast_int_saps2_coma_scores
    description: One row per study, included episode and Glasgow coma score that SAPS II may use.

  - name: wardcast_int_episode_windows
    description: One row per study, included episode and timing, with its window.

  - name: wardcast_int_windows
    description: One row per distinct window.
    data_tests:
      - wardcast.unique_grain:
          name: wardcast_int_windows_grain
          arguments: {columns: [window_id]}

  - name: wardcast_int_value_windows
    description: One row per window whose measurements are aggregated.

  - name: wardcast_int_window_measurements
    description: One row per window and measured value that was known by its prediction.

  - name: wardcast_int_window_pooled_values
    description: One row per window, measured value and variable that includes the value.

  - name: wardcast_int_window_ratios
    description: One row per window and value of a ratio.

  - name: wardcast_int_window_values
    description: One row per window and value, measured or derived.

  - name: wardcast_int_window_events
    description: One row per window and event that was known by its prediction.
    data_tests:
      - wardcast.known_in_time:
          name: events_were_available_by_the_prediction

  - name: wardcast_int_value_aggregates
    description: One row per window, variable and period, with a column for each aggregate.
    data_tests:
      - wardcast.known_in_time:
          name: values_were_available_by_the_prediction
          arguments: {measured_at: first_measured_at}

  - name: wardcast_int_event_aggregates
    description: One row per window, event and aggregate.

  - name: wardcast_int_context_features
    description: One row per study, candidate episode and feature of its demographics, care unit or previous stays.

  - name: wardcast_int_episode_aggregates
    description: One row per study, included episode, timing, variable and prefix, with a column for each aggregate.

  - name: wardcast_int_study_aggregates
    description: One row per study, included episode, variable and prefix. `features` unpivots its columns.
    data_tests:
      - wardcast.unique_grain:
          name: wardcast_features_grain
          arguments: {columns: [study, episode_id, variable, prefix]}
      - wardcast.holds:
          name: features_are_finite
          arguments:
            condition: >-
              coalesce(
                greatest(abs(min), abs(max), sd, abs(slope), abs(total), abs(scalar)) < cast('inf' as double), true
              )
