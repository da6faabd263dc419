version: 2

models:
  - name: wardcast_episodes
    description: >
      This table lists every candidate episode of every study, with its label or its exclusion reason. It has one row
      per study and episode. All times are in UTC.
    data_tests:
      - wardcast.unique_grain:
          name: wardcast_episodes_grain
          arguments: {columns: [study, episode_id]}
    columns:
      - name: study
        description: '{{ doc("wardcast_study") }}'
      - name: episode_id
        description: >
          The identifier of the episode. It is a hash of the person and the anchor time, so it is the same in every
          extract.
      - name: person_id
        description: '{{ doc("wardcast_person_id") }}'
      - name: visit_occurrence_id
        description: The visit at the anchor. Null for a cohort entry outside hospital.
      - name: anchor_at
        description: The anchor time, from which the study's window is measured.
      - name: predict_at
        description: The time of the prediction, which is `anchor_at` plus the study's `window_after_hours`.
      - name: label
        description: >
          The label is 1 if the outcome occurred and 0 if it did not. It is null if the outcome is unknown or the
          episode is excluded.
      - name: label_known_at
        description: >
          The time at which the label became known. For an outcome with a horizon, it is never before the end of the
          horizon.
      - name: exclusion
        description: >
          The first reason for excluding the episode, or null if it is included. `attrition` explains each reason.
      - name: unlabelled_reason
        description: The reason that an included episode has no label. Such an episode is scored, but never trained on.
      - name: died_first
        description: >
          Whether the label is 0 because of a competing event: the person died before the outcome could occur.
      - name: is_holdout
        description: Whether the person belongs to an unlocked holdout, and so is evaluated but never trained on.
      - name: age
        description: The person's age at the anchor, in whole years.
      - name: age_band
        description: The person's age in one of five bands, which the audits use.
      - name: sex
        description: The person's recorded sex, or `unknown`.
      - name: race
        description: >
          The person's recorded race, or `unknown`. The audits use it, and it is a feature only if the study requests
          it.
      - name: ethnicity
        description: >
          The person's recorded ethnicity, or `unknown`. The audits use it, and it is a feature only if the study
          requests it.
      - name: site
        description: The care site at the anchor. It is that of the care unit or, if there is none, that of the visit.
      - name: year
        description: The year of the anchor, in the site's time zone.
      - name: is_synthetic
        description: '{{ doc("wardcast_is_synthetic") }}'

  - name: wardcast_episode_anchors
    description: >
      This table lists the candidate episodes without their labels, as the input of a user-defined outcome model. It has
      one row per study and episode. All times are in UTC.
    columns:
      - name: study
        description: '{{ doc("wardcast_study") }}'
      - name: episode_id
        description: '{{ doc("wardcast_episode_id") }}'
      - name: person_id
        description: '{{ doc("wardcast_person_id") }}'
      - name: visit_occurrence_id
        description: The visit at the anchor.
      - name: anchor_at
        description: The anchor time, from which the study's window is measured.
      - name: predict_at
        description: The time of the prediction.
      - name: stay_started_at
        description: The start of the hospital stay.
      - name: stay_ended_at
        description: The end of the hospital stay. It is null while the stay is open.
      - name: icu_started_at
        description: >
          The start of the anchor's ICU stay or, for other anchors, of the latest ICU stay that started by `predict_at`.
      - name: icu_ended_at
        description: The end of that ICU stay. It is null while the ICU stay is open.
      - name: is_synthetic
        description: '{{ doc("wardcast_is_synthetic") }}'

  - name: wardcast_int_triggers
    description: One row per study and record of its anchoring or outcome event.

  - name: wardcast_int_outcome_results
    description: One row per study and result, positive or negative, of a concept that defines its outcome.

  - name: wardcast_int_episodes
    description: >
      The rows of `episodes`, and those of each window grid point. One row per study or grid point, and episode.
    data_tests:
      - wardcast.joins_to:
          name: no_join_drops_or_multiplies_episodes
          arguments: {to: ref('wardcast_int_anchors'), columns: [study, episode_id], one_to_one: true}
      - wardcast.holds:
          name: labels_are_decided_after_the_prediction
          arguments:
            condition: label is null or (label in (0, 1) and exclusion is null and label_known_at > predict_at)

  - name: wardcast_int_anchors
    description: One row per study and candidate episode, with its window.

  - name: wardcast_int_episode_stays
    description: One row per study and candidate episode, with its stay, ICU stay and death.

  - name: wardcast_int_care_sites
    description: One row per care site, with its unique name and its location.

  - name: wardcast_int_site_groups
    description: One row per study and care site that its `site_groups` setting puts in a group.

  - name: wardcast_int_episode_context
    description: One row per study and candidate episode, with its age, groups and care site.

  - name: wardcast_int_eligibility
    description: One row per study and candidate episode, with the first of the study's criteria that it fails.

  - name: wardcast_int_horizons
    description: One row per study and candidate episode, with its horizon and the end of its follow-up.

  - name: wardcast_int_outcomes
    description: One row per study and candidate episode, with its outcome.

  - name: wardcast_int_custom_labels
    description: One row per study and episode that a user-defined outcome model labels.
    data_tests:
      - wardcast.unique_grain:
          name: outcome_model_gives_one_row_per_episode
          arguments: {columns: [study, episode_id]}
      - wardcast.joins_to:
          name: outcome_model_names_episodes_of_episode_anchors
          arguments: {to: ref('wardcast_int_episode_stays'), columns: [study, episode_id]}
      - wardcast.holds:
          name: outcome_model_gives_0_or_1_with_label_known_at
          arguments:
            condition: label is null or (label in (0, 1) and label_known_at is not null)

  - name: wardcast_studies
    description: >
      This table has one row per study, with the settings that it was run with. A study with several prediction times
      has one row for each.
    data_tests:
      - wardcast.unique_grain:
          name: wardcast_studies_grain
          arguments: {columns: [study]}
    columns:
      - name: study
        description: >
          The name of the study. With several prediction times, each name ends in its hours, as in `mortality_6h`.
      - name: settings
        description: All the study's settings except `design`, as JSON, including default values.
      - name: architecture
        description: The model architecture, which is `extended` or `paper`.
      - name: anchor
        description: The type of anchor, such as `icu_admission`.
      - name: anchor_in_words
        description: A plain-language description of the anchor.
      - name: window_before_hours
        description: The number of hours from the start of the window to the anchor.
      - name: window_after_hours
        description: The number of hours from the anchor to the prediction.
      - name: outcome
        description: The type of outcome, such as `hospital_death`.
      - name: outcome_in_words
        description: A plain-language description of the outcome.
      - name: outcome_setting
        description: "The care setting in which a person is at risk: `icu`, `hospital` or `anywhere`."
      - name: cohort_timing
        description: >
          When the cohort can be identified. It is `bedside` if that is possible at the prediction time,
          `discharge_codes` if it depends on later codes, and `cohort_table` if the cohort was selected outside
          wardcast.
      - name: holdout_share
        description: The fraction of people who are held out for one final evaluation.
      - name: is_unlocked
        description: Whether the holdout is unlocked, so that its people are evaluated.
      - name: intended_use
        description: The intended use of the model, as stated in the study's settings.
      - name: action
        description: The action that an alert leads to, as stated in the study's settings.
      - name: data_ends_at
        description: >
          The end of the extract, in UTC. It is the setting `data_ends_at` or, if that is unset, the latest recorded
          time.
      - name: is_synthetic
        description: '{{ doc("wardcast_is_synthetic") }}'
