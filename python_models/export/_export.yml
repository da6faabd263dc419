version: 2

models:
  - name: wardcast_int_published
    description: One row per table copied to the analysts' file. It runs last, so a failed build publishes nothing.
    config: {pre_hook: "{{ wardcast.validate_lineage() }}"}

  - name: wardcast_reports
    description: >
      This table has one row per study, with the path of its HTML report. Building this model writes the files.
    config:
      alias: reports
      schema: null
      docs: {show: true}
      pre_hook: "{{ wardcast.validate_lineage() }}"
      meta:
        # From the vars and not from a parent, so that `--select wardcast_reports` follows a changed path.
        output_settings: >-
          {{ toyaml({'report_path': var('report_path', none), 'internal_report': var('internal_report', none)}) }}
    data_tests:
      - wardcast.unique_grain:
          name: wardcast_reports_grain
          arguments: {columns: [study]}
    columns:
      - name: study
        description: '{{ doc("wardcast_study") }}'
      - name: path
        description: The path of the report.
      - name: internal_path
        description: >
          The path of the internal report, which has exact counts. It is null unless var `internal_report` is true.
      - name: is_synthetic
        description: '{{ doc("wardcast_is_synthetic") }}'

  - name: wardcast_int_score_log
    description: One row, with the number of scores that this build appended to the log.
    config: {pre_hook: "{{ wardcast.validate_lineage() }}"}

exposures:
  - name: wardcast_study_reports
    label: Study reports
    type: analysis
    description: >
      One self-contained HTML file per study, `reports/<study>.html`, for a clinical reader. It contains no ids or
      patient rows, and suppresses counts of 1 to 10 people.
    depends_on: ["ref('wardcast_reports')"]
    owner: {name: wardcast}
