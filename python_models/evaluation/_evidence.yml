models:
  - name: wardcast_int_evidence
    description: >
      Computes the bootstrap estimates of each study whose held-out predictions have changed, and writes them to the
      tables `wardcast_evidence__<kind>`. It has one row per study, with a fingerprint of those inputs.

  - name: wardcast_int_software
    description: The code, packages and platform of the build.

  - name: wardcast_agreement
    description: >
      This table has the inter-rater agreement statistics. It has one row per set of ratings, statistic and, where they
      apply, pair of raters and category.
    config: {alias: agreement, schema: null, docs: {show: true}}
    data_tests:
      - wardcast.unique_grain:
          name: wardcast_agreement_grain
          arguments: {columns: [study, ratings, rater, other_rater, statistic, category]}
    columns:
      - name: study
        description: '{{ doc("wardcast_study") }}'
      - name: ratings
        description: '{{ doc("wardcast_ratings") }}'
      - name: scale
        description: "The scale of the ratings: nominal, ordinal or continuous."
      - name: rater
        description: The first of a pair of raters. Null for a statistic of all raters.
      - name: other_rater
        description: The second rater of the pair.
      - name: statistic
        description: >
          For all raters, one of observed_agreement, fleiss_kappa, krippendorff_alpha, gwet_ac1, icc_agreement,
          icc_consistency, or those two with _of_mean. For a pair, one of observed_agreement, expected_agreement,
          cohen_kappa, linear_kappa, quadratic_kappa, positive_agreement, negative_agreement, specific_agreement, or the
          Bland-Altman bias, lower_limit and upper_limit.
      - name: category
        description: For positive, negative and specific agreement, the rating.
      - name: value
        description: '{{ doc("wardcast_estimate") }}'
      - name: ci_low
        description: '{{ doc("wardcast_ci_low") }}'
      - name: ci_high
        description: '{{ doc("wardcast_ci_high") }}'
      - name: n
        description: '{{ doc("wardcast_evaluated_n") }}'
      - name: reason
        description: '{{ doc("wardcast_estimate_reason") }}'
      - name: people
        description: '{{ doc("wardcast_people") }}'
      - name: is_synthetic
        description: '{{ doc("wardcast_is_synthetic") }}'
