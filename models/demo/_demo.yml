version: 2

anchors:
  - &enabled_without_source
    enabled: >-
      {{ (not (
        var('omop_path', '') or var('omop_schema', '') or var('omop_models', '') or var('postgres_schema', '')
        or var('handover_path', '')
      )) | as_bool }}

seeds:
  - name: wardcast_seed_demo_parameters
    description: The demo hospital's rates, durations and effect sizes. One row per parameter, with its meaning.
    config: *enabled_without_source
  - name: wardcast_seed_demo_choices
    description: >
      The categories that the demo samples from: demographic groups, care units, chronic diseases, operations and drugs.
      One row per `kind` and concept. If the `share` values of a `kind` sum to less than 1, the remainder has no
      recorded value.
    config: *enabled_without_source
  - name: wardcast_seed_demo_panels
    description: >
      The groups of items that the demo charts, orders or administers together. One row per panel, with its interval
      inside and outside the ICU, the log odds that a patient needs it and that it is repeated when due, and its median
      turnaround time.
    config: *enabled_without_source
  - name: wardcast_seed_demo_measures
    description: >
      The variables that the demo measures. One row per variable, with its typical value, its change per unit of
      severity, its standard deviations between stays and between measurements (all on the log scale if `is_log_scale`),
      its limits and an alternative unit. A censored variable is reported as "less than" its lower limit.
    config: *enabled_without_source

models:
  - name: wardcast_int_demo_parameters
    description: The parameters seed as one row, with the start and end timestamps of the extract.
    config: *enabled_without_source
  - name: wardcast_int_demo_people
    description: One row per synthetic person, with their latent frailty and the time of their first admission.
    config: *enabled_without_source
    data_tests:
      - wardcast.unique_grain: {arguments: {columns: [person_id]}}
  - name: wardcast_int_demo_stays
    description: One row per synthetic hospital stay, with its latent severity, its route and its outcome.
    config: *enabled_without_source
    data_tests:
      - wardcast.unique_grain: {arguments: {columns: [stay_id]}}
  - name: wardcast_int_demo_segments
    description: One row per segment of a synthetic stay, in the emergency department, on a ward or in an ICU.
    config: *enabled_without_source
    data_tests:
      - wardcast.unique_grain: {arguments: {columns: [segment_id]}}
  - name: wardcast_int_demo_rounds
    description: One row each time that a panel is charted, ordered or administered, with the observed severity.
    config: *enabled_without_source
    data_tests:
      - wardcast.unique_grain: {arguments: {columns: [round_id]}}
  - name: wardcast_demo_person
    description: Synthetic OMOP `person`. One row per person.
    config: *enabled_without_source
  - name: wardcast_demo_care_site
    description: Synthetic OMOP `care_site`. One row for each of four ICUs, the ward and the emergency department.
    config: *enabled_without_source
    data_tests:
      - wardcast.unique_grain: {arguments: {columns: [care_site_id]}}
  - name: wardcast_demo_visit_occurrence
    description: Synthetic OMOP `visit_occurrence`. One row per hospital stay. An open stay has no end.
    config: *enabled_without_source
  - name: wardcast_demo_visit_detail
    description: >
      Synthetic OMOP `visit_detail`. One row per segment of a stay. An ICU transfer gives two contiguous rows.
    config: *enabled_without_source
  - name: wardcast_demo_death
    description: Synthetic OMOP `death`. One row per person who died, in hospital or after it.
    config: *enabled_without_source
    data_tests:
      - wardcast.unique_grain: {arguments: {columns: [person_id]}}
  - name: wardcast_demo_measurement
    description: Synthetic OMOP `measurement`, with `available_datetime`. One row per entry, including erroneous ones.
    config: *enabled_without_source
    data_tests:
      - wardcast.unique_grain: {arguments: {columns: [measurement_id]}}
  - name: wardcast_demo_procedure_occurrence
    description: Synthetic OMOP `procedure_occurrence`. One row per operation or charting of ventilation.
    config: *enabled_without_source
    data_tests:
      - wardcast.unique_grain: {arguments: {columns: [procedure_occurrence_id]}}
  - name: wardcast_demo_drug_exposure
    description: Synthetic OMOP `drug_exposure`. One row per renewal of a vasopressor infusion.
    config: *enabled_without_source
    data_tests:
      - wardcast.unique_grain: {arguments: {columns: [drug_exposure_id]}}
  - name: wardcast_demo_condition_occurrence
    description: Synthetic OMOP `condition_occurrence`. One row per billing code, timestamped at admission.
    config: *enabled_without_source
    data_tests:
      - wardcast.unique_grain: {arguments: {columns: [condition_occurrence_id]}}
