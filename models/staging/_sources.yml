version: 2

sources:
  - name: wardcast_omop
    description: >
      The OMOP CDM tables that wardcast reads. The settings `omop_path`, `omop_schema`, `omop_models` and
      `postgres_schema` say where they are, so the schema shown here is only a label. With none of those set, the demo
      hospital supplies them.
    schema: omop
    tables:
      - name: person
        description: One row per person. Required.
      - name: visit_occurrence
        description: One row per visit. Required.
      - name: visit_detail
        description: The care units within each visit, which give the ICU stays.
      - name: death
        description: One row per death record.
      - name: care_site
        description: The name and location of each care unit.
      - name: cohort
        description: Cohort entries, for the anchor `cohort`.
      - name: measurement
        description: Vital signs and laboratory results. Required.
      - name: observation
        description: Other recorded values and findings.
      - name: procedure_occurrence
        description: Procedures, such as ventilation.
      - name: drug_exposure
        description: Drug administrations and orders.
      - name: device_exposure
        description: Devices, such as an endotracheal tube.
      - name: condition_occurrence
        description: Diagnoses, from the bedside or from billing.
      - name: concept
        description: Concept names, for the audit tables.
      - name: concept_ancestor
        description: The concept hierarchy, which adds descendants to events and concept roles.
