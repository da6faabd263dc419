models:
  - name: wardcast_int_rating_rows
    description: One row per supplied rating, as read.

  - name: wardcast_int_ratings
    description: One row per rating or label, with its episode or its rejection reason. Invalid ratings stop the build.

  - name: wardcast_agreement_counts
    description: >
      This table has the contingency table of each pair of raters. It has one row per set of ratings, pair of raters and
      observed pair of ratings.
    columns:
      - name: study
        description: '{{ doc("wardcast_study") }}'
      - name: ratings
        description: '{{ doc("wardcast_ratings") }}'
      - name: rater
        description: The first rater of the pair. The study's label appears as a rater named label.
      - name: other_rater
        description: The second rater of the pair.
      - name: rating
        description: The first rater's rating. Yes is 1 and no is 0.
      - name: other_rating
        description: The second rater's rating.
      - name: n
        description: The number of episodes with this pair of ratings.
      - name: people
        description: '{{ doc("wardcast_people") }}'
      - name: is_synthetic
        description: '{{ doc("wardcast_is_synthetic") }}'

  - name: wardcast_agreement_ledger
    description: >
      This table accounts for every rating, including labels. It has one row per set of ratings and disposition.
    columns:
      - name: study
        description: '{{ doc("wardcast_study") }}'
      - name: ratings
        description: '{{ doc("wardcast_ratings") }}'
      - name: disposition
        description: >
          The disposition of the ratings: used, no_included_episode, no_rating, no_rater, copy or only_rating (no other
          rater rated the episode).
      - name: row_count
        description: The number of ratings with this disposition.
      - name: is_synthetic
        description: '{{ doc("wardcast_is_synthetic") }}'
