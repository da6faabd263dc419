models:
  - name: wardcast_provenance
    description: >
      This table has the information that is needed to reproduce each study. It has one row per study and item.
    data_tests:
      - wardcast.unique_grain:
          name: wardcast_provenance_grain
          arguments: {columns: [study, topic, item]}
    columns:
      - name: study
        description: '{{ doc("wardcast_study") }}'
      - name: topic
        description: >
          The category of the item: study_setting, site_setting, fit, split_membership, code, package or platform.
      - name: item
        description: The name of the setting, split, package or other property.
      - name: value
        description: >
          The value of the item. Study settings are JSON. For a split, it is the SHA-256 of its rows in
          `split_membership`.
      - name: is_synthetic
        description: '{{ doc("wardcast_is_synthetic") }}'

  - name: wardcast_evidence_statements
    description: >
      This table has one row per study, with a paragraph that summarises its evidence and is suitable for sharing.
    data_tests:
      - wardcast.unique_grain:
          name: wardcast_evidence_statements_grain
          arguments: {columns: [study]}
    columns:
      - name: study
        description: '{{ doc("wardcast_study") }}'
      - name: split
        description: >
          The split that the statement and the report are based on. It is null for a study with no evaluation.
      - name: strongest_baseline
        description: >
          The baseline with the highest AUROC relative to the ensemble's. The ensemble on fewer variables is excluded,
          and so is the recalibration of a supplied score that already ranks in the correct direction.
      - name: statement
        description: >
          A paragraph that states the population, prediction time, outcome, performance, group results and alert
          workload, and the limits of the evidence.
      - name: is_synthetic
        description: '{{ doc("wardcast_is_synthetic") }}'

  - name: wardcast_int_embedding_cells
    description: One row per study, t-SNE view and cell of over ten neighbouring people.

  - name: wardcast_int_source_warnings
    description: The rows of `warnings` about the source's follow-up and recording.

  - name: wardcast_int_data_warnings
    description: The warnings about each study's data and design.

  - name: wardcast_int_model_warnings
    description: The warnings about each study's model.

  - name: wardcast_warnings
    description: >
      This table lists the limitations to consider before relying on a study. It has one row per study and warning. An
      alarm also raises a dbt warning.
    data_tests:
      - wardcast.unique_grain:
          name: wardcast_warnings_grain
          arguments: {columns: [study, kind, subject]}
      - wardcast.holds:
          name: no_study_raises_an_alarm__see_warnings
          arguments:
            condition: severity != 'alarm'
          config: {severity: warn}
    columns:
      - name: study
        description: '{{ doc("wardcast_study") }}'
      - name: severity
        description: >
          The severity of the warning: alarm (do not rely on the model until the cause is understood), caution (it
          limits the claim) or note.
      - name: kind
        description: The rule that raised the warning. docs/evidence.md lists the rules.
      - name: subject
        description: The group, variable, split or model that the warning applies to, if any.
      - name: message
        description: The text of the warning. It contains no small counts.
      - name: is_synthetic
        description: '{{ doc("wardcast_is_synthetic") }}'
