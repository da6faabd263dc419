name: wardcast
version: 0.1.0
profile: wardcast
require-dbt-version: [">=1.12.0", "<1.13.0"]

model-paths: [models, python_models]
clean-targets: [target, logs]

flags:
  send_anonymous_usage_stats: false
  # With --select, a test of two models runs only when both are built.
  indirect_selection: buildable
  skip_nodes_if_on_run_start_fails: true

on-run-start: "{{ wardcast.validate_config() }}"
on-run-end: "{{ wardcast.print_summary(results) }}"

# The layers are in dependency order. Each key covers that directory of both models/ and python_models/.
# Tag wardcast_features marks what runs on DuckDB or Spark, and wardcast_fit what DuckDB runs after Spark.
models:
  wardcast:
    +materialized: wardcast_table
    # After the commit, so that persist_docs does not overwrite the comment that it writes.
    +post-hook: {sql: "{{ wardcast.record_lineage() }}", transaction: false}
    # A result table overrides these two: it goes in the default schema, and is shown in dbt docs.
    +schema: internal
    +docs: {show: false}
    config:
      +tags: wardcast_features
      wardcast_int_study_settings: &on_both_engines
        +tags: wardcast_fit
      wardcast_int_lineage: &on_duckdb
        +tags: wardcast_fit
        +enabled: "{{ (target.type == 'duckdb') | as_bool }}"
        +meta: {is_duckdb_only: true}
      wardcast_int_file_request: *on_duckdb
      wardcast_int_validated_settings: *on_duckdb
      wardcast_int_file_manifest: *on_duckdb
    dictionary:
      +tags: wardcast_features
      wardcast_int_definitions: *on_both_engines
    demo:
      +schema: demo
    staging:
      +tags: wardcast_features
      +schema: staging
      wardcast_int_postgres_request: &internal
        +schema: internal
      wardcast_int_postgres_copy: *internal
    stays:
      +tags: wardcast_features
    events:
      +tags: wardcast_features
    episodes:
      +tags: wardcast_features
      wardcast_studies: *on_both_engines
    features:
      +tags: wardcast_features
      wardcast_int_episode_aggregates: *on_both_engines
      wardcast_int_study_aggregates: *on_both_engines
      wardcast_features: *on_both_engines
    quality:
      +tags: wardcast_features
    training: *on_duckdb
    evaluation: *on_duckdb
    export: *on_duckdb
    handover:
      +enabled: "{{ (target.type != 'duckdb') | as_bool }}"

seeds:
  wardcast:
    +schema: internal
    +tags: [wardcast_features, wardcast_fit]
    +post-hook: "{{ wardcast.record_lineage() }}"
    +docs: {show: false}

# Unit tests check the package's SQL and not the source, so only the package's own tests enable them.
unit_tests:
  wardcast:
    +enabled: "{{ (target.type == 'duckdb' and env_var('WARDCAST_UNIT_TESTS', '') != '') | as_bool }}"

exposures:
  wardcast:
    +enabled: "{{ (target.type == 'duckdb') | as_bool }}"
