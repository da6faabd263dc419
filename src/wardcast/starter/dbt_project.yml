name: wardcast_study
profile: wardcast

flags:
  send_anonymous_usage_stats: false
  skip_nodes_if_on_run_start_fails: true
  indirect_selection: buildable

# For the spark target, whose seeds need one of wardcast's macros.
dispatch:
  - {macro_namespace: dbt, search_order: [wardcast_study, wardcast, dbt]}
