version: 2

models:
  - name: wardcast_features_wide
    description: >
      This table is `features` in wide format. It has one row per study and included episode, and one column per
      feature, named `<variable>__<aggregate>`. A value is null where `features` has no row.
    columns:
      - name: study
        description: '{{ doc("wardcast_study") }}'
      - name: episode_id
        description: '{{ doc("wardcast_episode_id") }}'
      - name: label
        description: The label, as in `episodes`.
      - name: is_synthetic
        description: '{{ doc("wardcast_is_synthetic") }}'

  - name: wardcast_int_score_rows
    description: One row per study and row of a score table that it supplies.
    data_tests:
      - wardcast.one_meaning_per_key:
          name: supplied_scores_have_one_value_per_id
          arguments: {keys: [study, score, key], columns: [value]}

  - name: wardcast_int_score_types
    description: One row per study and supplied score, which says whether it is a risk or only a ranking.

  - name: wardcast_int_supplied_scores
    description: One row per study, supplied score and included episode.

  - name: wardcast_int_fit_studies
    description: >
      One row per study to fit, with its settings and any temporal cut in UTC.
    data_tests:
      - wardcast.unique_grain: {arguments: {columns: [study]}}

  - name: wardcast_int_fit_episodes
    description: One row per included episode, with its row index in the study's feature matrix.
    data_tests:
      - wardcast.unique_grain: {arguments: {columns: [study, episode_id]}}

  - name: wardcast_int_store_studies
    description: >
      One row per study, with the storage path of its model and the dictionary entries that are stored with it.
    data_tests:
      - wardcast.unique_grain: {arguments: {columns: [study]}}
