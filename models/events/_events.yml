version: 2

models:
  - name: wardcast_int_clinical_records
    description: One row per clinical source row, with its times as intervals.

  - name: wardcast_int_source_units
    description: One row per concept and stated unit in the source, and candidate unit of its values.

  - name: wardcast_int_special_values
    description: One row per concept and source value that is a missing-value code or has no unit.

  - name: wardcast_int_duplicate_keys
    description: One row per hash of person, variable and time that occurs in more than one row.

  - name: wardcast_int_measurement_records
    description: One row per source row of a measured variable, in the variable's unit.

  - name: wardcast_int_measurement_versions
    description: The measurements that share a person, variable and time, marked as copies or as replaced.

  - name: wardcast_int_deduplicated_measurements
    description: One row per measurement record, with any rejection reason or replacement time.

  - name: wardcast_int_sums
    description: One row per version of a sum of component measurements.

  - name: wardcast_int_measurements
    description: One row per usable value, with the time during which it was current.

  - name: wardcast_int_drug_types
    description: One row per record type of `drug_exposure`, with whether its rows are events.

  - name: wardcast_int_event_records
    description: One row per record of an event, with whether it is a billing code.

  - name: wardcast_int_procedure_dates
    description: "One row: whether a procedure with only a date is dated by its admission."

  - name: wardcast_int_events
    description: One row per person, event and time, with when it became available.

  - name: wardcast_int_event_concepts
    description: One row per event, concept or descendant, and qualifying result concept.

  - name: wardcast_int_measurement_units
    description: One row per concept and stated unit in the source, with its variable, conversion and limits.
