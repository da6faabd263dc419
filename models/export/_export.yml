version: 2

models:
  - name: wardcast_int_scores_to_log
    description: One row per episode that a stored model scored, or none when var `score_log` is unset.
    config: {materialized: wardcast_view}

  - name: wardcast_int_result_tables
    description: One row per result table to publish. It depends on all of them, so it runs after their tests.

  - name: wardcast_int_report_tables
    description: One row per table that a report may read, with its relation.

  - name: wardcast_int_build_summary
    description: One row per line that a build prints at its end.

  - name: wardcast_int_scoring_summary
    description: One row per line that `wardcast score` prints at its end.
