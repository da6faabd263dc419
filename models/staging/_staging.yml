version: 2

models:
  - name: wardcast_stg_omop__person
    description: OMOP `person`, typed. One row per source row.
    data_tests:
      - wardcast.one_meaning_per_key:
          name: each_person_id_is_one_person
          arguments:
            keys: [person_id]
            columns:
              [birth_year, birth_month, birth_day, born_on, sex_concept_id, race_concept_id, ethnicity_concept_id]
          config: {store_failures: true, schema: failures}

  - name: wardcast_stg_omop__visit_occurrence
    description: OMOP `visit_occurrence`, typed, from CDM 5.3 or 5.4. One row per source row.
    data_tests:
      - wardcast.one_meaning_per_key:
          name: each_visit_occurrence_id_is_one_visit
          arguments:
            keys: [row_id]
            columns: [person_id, concept_id, started_at, ended_at, discharged_to_concept_id]
          config: {store_failures: true, schema: failures}

  - name: wardcast_stg_omop__measurement
    description: OMOP `measurement`, typed. One row per source row.

  - name: wardcast_stg_omop__visit_detail
    description: OMOP `visit_detail`, typed. One row per source row, and empty if the source lacks the table.

  - name: wardcast_stg_omop__death
    description: OMOP `death`, typed. One row per source row, and empty if the source lacks the table.

  - name: wardcast_stg_omop__care_site
    description: OMOP `care_site`, typed. One row per source row, and empty if the source lacks the table.

  - name: wardcast_stg_omop__cohort
    description: OMOP `cohort`, typed. One row per source row, and empty if the source lacks the table.

  - name: wardcast_stg_omop__concept
    description: OMOP `concept`, typed. One row per source row, and empty if the source lacks the table.

  - name: wardcast_stg_omop__concept_ancestor
    description: OMOP `concept_ancestor`, typed. One row per source row, and empty if the source lacks the table.

  - name: wardcast_stg_omop__observation
    description: OMOP `observation`, typed. One row per source row, and empty if the source lacks the table.

  - name: wardcast_stg_omop__procedure_occurrence
    description: OMOP `procedure_occurrence`, typed. One row per source row, and empty if the source lacks the table.

  - name: wardcast_stg_omop__drug_exposure
    description: OMOP `drug_exposure`, typed. One row per source row, and empty if the source lacks the table.

  - name: wardcast_stg_omop__device_exposure
    description: OMOP `device_exposure`, typed. One row per source row, and empty if the source lacks the table.

  - name: wardcast_stg_omop__condition_occurrence
    description: OMOP `condition_occurrence`, typed. One row per source row, and empty if the source lacks the table.

  - name: wardcast_stg_minute_counts
    description: One row per timestamp column, concept, record type and minute of the day, with its row count.

  - name: wardcast_stg_time_padding
    description: One row per timestamp column, concept, record type and minute of the day that means "time unknown".

  - name: wardcast_stg_clinical_rows
    description: The union of the six clinical tables. One row per source row.

  - name: wardcast_int_postgres_request
    description: One row with the schema to read in PostgreSQL, and the tables and columns that staging reads from it.
    # dbt_project.yml cannot read a var that is scoped to this package, so this is set here.
    config: {enabled: "{{ (var('postgres_schema', none) is not none) | as_bool }}"}
