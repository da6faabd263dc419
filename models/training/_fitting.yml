models:
  - name: wardcast_fits
    description: >
      This table has one row per study, with its final model or the reason that it has none. A study that cannot be
      fitted raises a dbt warning, and the other studies still run.
    data_tests:
      - wardcast.unique_grain: {arguments: {columns: [study]}}
      - wardcast.holds:
          name: wardcast_every_study_is_fitted
          arguments: {condition: "is_fitted"}
          config: {severity: warn}
    columns:
      - name: study
        description: '{{ doc("wardcast_study") }}'
      - name: is_fitted
        description: Whether the study has a model.
      - name: reason
        description: The reason that the study has no model. It is null if the study is fitted.
      - name: model_version
        description: >
          A hash of the study's definition, the training data, and the model's risks and threshold on that data.
      - name: data_fingerprint
        description: SHA-256 of the training features, people and labels.
      - name: seed
        description: The seed of every random choice in fitting.
      - name: threshold
        description: The decision threshold. The final model flags an episode whose risk is at least this value.
      - name: n
        description: >
          The number of labelled episodes that the final model may train on, excluding the holdout. With `use_model`, it
          is the number at the training site.
      - name: events
        description: The number of those episodes that had the outcome.
      - name: feature_count
        description: The number of features (pairs of variable and aggregate) in the study, before any coverage filter.
      - name: people
        description: >
          The number of distinct people among those episodes. Null for a model that was stored without this count.
      - name: event_people
        description: '{{ doc("wardcast_event_people") }}'
      - name: non_event_people
        description: '{{ doc("wardcast_non_event_people") }}'
      - name: is_synthetic
        description: '{{ doc("wardcast_is_synthetic") }}'

  - name: wardcast_models
    description: This table describes each model that has predictions. It has one row per study and model.
    data_tests:
      - wardcast.unique_grain: {arguments: {columns: [study, model]}}
    columns:
      - name: study
        description: '{{ doc("wardcast_study") }}'
      - name: model
        description: >
          The name of the model. A member (a base estimator of the ensemble) is named after its learner and feature set,
          such as xgboost_vital_min.
      - name: role
        description: "The role of the model: ensemble, member, baseline, shortcut or recalibrated."
      - name: learner
        description: >
          The learning algorithm, if there is a single one. For the ensemble, it is the final estimator of the final
          model.
      - name: feature_set
        description: The set of features that the model reads, such as vital_min or all.
      - name: meaning
        description: A plain-language description of the model.
      - name: is_synthetic
        description: '{{ doc("wardcast_is_synthetic") }}'

  - name: wardcast_predictions
    description: >
      This table has the held-out predictions, with one row per study, model, split and tested episode. Every risk and
      threshold comes from a model that did not use that person in fitting, tuning or calibration. Shortcut models have
      only split cv, and a supplied score has rows only where it has a value.
    data_tests:
      - wardcast.unique_grain: {arguments: {columns: [study, model, split, episode_id]}}
      - wardcast.holds:
          name: wardcast_predictions_are_probabilities
          arguments: {condition: "coalesce(risk between 0 and 1, isfinite(score), false)"}
    columns:
      - name: study
        description: '{{ doc("wardcast_study") }}'
      - name: model
        description: The name of the model, as in `models`.
      - name: split
        description: >
          The validation split: cv (cross-validation), temporal (later dates), site (a held-out site), holdout or
          external.
      - name: fold
        description: The number of the fold within the split, starting at 1.
      - name: episode_id
        description: '{{ doc("wardcast_episode_id") }}'
      - name: risk
        description: The predicted probability of the outcome.
      - name: threshold
        description: >
          The decision threshold, which is selected on the fold's training rows. The episode is flagged when risk >=
          threshold. It is null, and no episode is flagged, if the training rows that have a supplied score lack one of
          the two classes.
      - name: score
        description: >
          The unmodified value of a supplied score that is not a risk. `risk` is then null, and `threshold` is on the
          scale of the score.
      - name: is_synthetic
        description: '{{ doc("wardcast_is_synthetic") }}'

  - name: wardcast_scores
    description: >
      This table has the final model's risk for each included episode of a fitted study, including open stays. The risks
      of training rows are optimistic, so use `predictions` to evaluate a model.
    data_tests:
      - wardcast.unique_grain: {arguments: {columns: [study, episode_id]}}
      - wardcast.holds:
          name: wardcast_scores_are_probabilities
          arguments: {condition: "risk between 0 and 1"}
    columns:
      - name: study
        description: '{{ doc("wardcast_study") }}'
      - name: episode_id
        description: '{{ doc("wardcast_episode_id") }}'
      - name: model_version
        description: The version of the model that produced the risk, as in `fits`.
      - name: risk
        description: The predicted probability of the outcome.
      - name: is_training_row
        description: >
          Whether the model was trained on this episode. With `use_model`, whether it may have been trained on this
          person.
      - name: is_flagged
        description: Whether the risk is at least the threshold in `fits`.
      - name: is_unlike_training
        description: >
          Whether the episode is outside the distribution of the training data, so that its risk is less reliable.
      - name: unlike_reason
        description: >
          The variable that is furthest outside its training range, or a statement that the combination of values is
          unusual.
      - name: is_synthetic
        description: '{{ doc("wardcast_is_synthetic") }}'

  - name: wardcast_split_membership
    description: >
      This table lists the training and test episodes of each fold. It has one row per study, split, fold and episode in
      that fold.
    data_tests:
      - wardcast.unique_grain: {arguments: {columns: [study, split, fold, episode_id]}}
      - wardcast.one_side_per_person
    columns:
      - name: study
        description: '{{ doc("wardcast_study") }}'
      - name: split
        description: >
          The validation split: cv (cross-validation), temporal (later dates), site (a held-out site), holdout or
          external.
      - name: fold
        description: The number of the fold within the split, starting at 1.
      - name: episode_id
        description: '{{ doc("wardcast_episode_id") }}'
      - name: person_id
        description: '{{ doc("wardcast_person_id") }}'
      - name: role
        description: The role of the episode in the fold, which is train or test.
      - name: is_synthetic
        description: '{{ doc("wardcast_is_synthetic") }}'

  - name: wardcast_splits
    description: >
      This table has one row per study and requested split and fold. A fold that cannot be run has a `reason`, and
      raises a dbt warning.
    data_tests:
      - wardcast.unique_grain: {arguments: {columns: [study, split, fold]}}
      - wardcast.holds:
          name: wardcast_every_split_is_done
          arguments: {condition: "is_done or split in ('cv', 'external')"}
          config: {severity: warn}
    columns:
      - name: study
        description: '{{ doc("wardcast_study") }}'
      - name: split
        description: >
          The validation split: cv (cross-validation), temporal (later dates), site (a held-out site), holdout or
          external.
      - name: fold
        description: The number of the fold within the split, starting at 1.
      - name: is_done
        description: Whether the fold was fitted and tested.
      - name: reason
        description: The reason that the fold was not run.
      - name: cut_on
        description: The date of `cut_at` in the site's time zone.
      - name: cut_at
        description: For a temporal split, the time by which every training label was known, in UTC.
      - name: site
        description: For a split by site, the held-out site, or the number of sites if the fold has several.
      - name: train_n
        description: The number of training episodes.
      - name: train_events
        description: The number of training episodes with the outcome.
      - name: test_n
        description: The number of test episodes.
      - name: test_events
        description: The number of test episodes with the outcome.
      - name: left_out_n
        description: >
          The number of labelled episodes in neither the training set nor the test set, because their person is in the
          other set or their label was not yet known at `cut_at`.
      - name: is_synthetic
        description: '{{ doc("wardcast_is_synthetic") }}'

  - name: wardcast_member_weights
    description: >
      This table has the weight of each member (base estimator) in the final estimator of the final model. It has one
      row per study and member.
    data_tests:
      - wardcast.unique_grain: {arguments: {columns: [study, model]}}
    columns:
      - name: study
        description: '{{ doc("wardcast_study") }}'
      - name: model
        description: The name of the model, as in `models`.
      - name: weight
        description: >
          The mean change in the final estimator's log odds when this member is fixed at its mean, as a fraction of the
          total over all members. A member with weight 0 is not used.
      - name: is_synthetic
        description: '{{ doc("wardcast_is_synthetic") }}'

  - name: wardcast_variable_importance
    description: >
      This table has the permutation importance of each variable in the whole ensemble, on the held-out episodes of the
      cross-validation. It has one row per study and variable. Correlated variables can substitute for each other, so
      each may have a low importance.
    data_tests:
      - wardcast.unique_grain: {arguments: {columns: [study, variable]}}
    columns:
      - name: study
        description: '{{ doc("wardcast_study") }}'
      - name: variable
        description: '{{ doc("wardcast_variable") }}'
      - name: importance
        description: >
          The increase in mean log loss when all the variable's features are replaced by those of another episode.
      - name: ci_low
        description: The lower bound of its 95% interval, which treats people as the independent units.
      - name: ci_high
        description: The upper bound of that interval.
      - name: n
        description: The number of held-out episodes on which the importance was measured.
      - name: is_synthetic
        description: '{{ doc("wardcast_is_synthetic") }}'

  - name: wardcast_drivers
    description: >
      This table has up to five rows per scored episode, for the variables that contribute most to its risk. The
      contributions describe the model, and are not estimates of the effect of a treatment.
    data_tests:
      - wardcast.unique_grain: {arguments: {columns: [study, episode_id, rank]}}
    columns:
      - name: study
        description: '{{ doc("wardcast_study") }}'
      - name: episode_id
        description: '{{ doc("wardcast_episode_id") }}'
      - name: rank
        description: The rank of the contribution by absolute value, where 1 is the largest.
      - name: variable
        description: '{{ doc("wardcast_variable") }}'
      - name: contribution
        description: >
          The episode's log odds minus its log odds with typical values of this variable. A positive contribution
          increases the risk.
      - name: is_synthetic
        description: '{{ doc("wardcast_is_synthetic") }}'

  - name: wardcast_embeddings
    description: >
      This table has 2-D t-SNE coordinates, with one row per study, view and sampled episode. Both views have the same
      episodes. Only the proximity of points is meaningful.
    data_tests:
      - wardcast.unique_grain: {arguments: {columns: [study, view, episode_id]}}
    columns:
      - name: study
        description: '{{ doc("wardcast_study") }}'
      - name: view
        description: >
          The input of the embedding: features (the rank-scaled features) or members (the members' out-of-fold log
          odds).
      - name: episode_id
        description: '{{ doc("wardcast_episode_id") }}'
      - name: x
        description: The first coordinate.
      - name: y
        description: The second coordinate.
      - name: is_synthetic
        description: '{{ doc("wardcast_is_synthetic") }}'

  - name: wardcast_fit_choices
    description: This table has one row per choice that an ensemble made from its training rows.
    data_tests:
      - wardcast.unique_grain: {arguments: {columns: [study, split, fold, step, subject]}}
    columns:
      - name: study
        description: '{{ doc("wardcast_study") }}'
      - name: split
        description: "The split: cv, temporal or site, or final for the model that is stored and tested on any holdout."
      - name: fold
        description: The number of the fold within the split, starting at 1.
      - name: step
        description: >
          The training step: coverage, imputation, outliers, tuning, second_level, calibration or threshold.
      - name: subject
        description: The member that the choice applies to, or ensemble.
      - name: choice
        description: >
          The selected option. For imputation, it is followed by each method's mean error on masked values, in standard
          deviations.
      - name: is_synthetic
        description: '{{ doc("wardcast_is_synthetic") }}'

  - name: wardcast_stored_models
    description: This table has one row per study and model that the build stored, used, or could not store.
    data_tests:
      - wardcast.unique_grain: {arguments: {columns: [study, role]}}
    columns:
      - name: study
        description: '{{ doc("wardcast_study") }}'
      - name: role
        description: >
          The role of the model: fitted, used (loaded by `use_model`) or recalibrated (derived from the used model).
      - name: model_version
        description: The version of the model, which is also the name of its directory.
      - name: path
        description: The directory of the model, which `use_model` accepts. It is null if the model was not stored.
      - name: reason
        description: >
          The reason that the model was not stored or, for a used model, the events whose definitions differ at this
          site.
      - name: threshold
        description: The decision threshold. The model flags an episode whose risk is at least this value.
      - name: training_n
        description: The number of labelled episodes at the training site.
      - name: cv_auroc
        description: The cross-validated AUROC at the training site.
      - name: learnt_from_synthetic
        description: Whether the model was trained or recalibrated on the demo hospital.
      - name: parent_version
        description: For a recalibrated model, the version that it adjusts.
      - name: intercept
        description: "For a recalibrated model, the intercept in: log odds = intercept + slope × the parent's log odds."
      - name: slope
        description: For a recalibrated model, the slope in that formula. It is 1 when only the intercept was fitted.
      - name: is_synthetic
        description: '{{ doc("wardcast_is_synthetic") }}'
