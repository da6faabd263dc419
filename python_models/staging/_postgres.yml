version: 2

models:
  - name: wardcast_int_postgres_copy
    description: >
      Copies the tables in wardcast_int_postgres_request from one snapshot, each to `wardcast_postgres__<table>`. One
      row per table, with its `row_count`, which is null if the source lacks the table.
    # dbt_project.yml cannot read a var that is scoped to this package, so this is set here.
    config: {enabled: "{{ (var('postgres_schema', none) is not none) | as_bool }}"}
