version: 2

unit_tests:
  - name: available_at_is_result_time_or_turnaround_or_end_of_day
    model: wardcast_int_measurement_records
    given:
      - input: ref('wardcast_int_measurement_units')
        rows:
          - {variable: lab, concept_id: 1, unit_concept_id: 2, unit_text: u, has_unit: true, from_unit: u, subtract: 0,
             multiply_by: 1, divide_by: 1, min_plausible: 1, max_plausible: 9, turnaround_minutes: 60, is_coded: false}
      - {input: ref('wardcast_seed_variables'), rows: []}
      - {input: ref('wardcast_seed_coded_values'), rows: []}
      - {input: ref('wardcast_int_special_values'), rows: []}
      - {input: ref('wardcast_int_duplicate_keys'), rows: []}
      - input: ref('wardcast_int_clinical_records')
        format: csv
        rows: |
          row_id,source_table,concept_id,unit_concept_id,unit_text,value,occurred_at,occurred_by,is_date_only,resulted_at
          1,measurement,1,2,u,1,2020-01-01 08:00,2020-01-01 08:00,false,
          2,measurement,1,2,u,9,2020-01-01 08:00,2020-01-01 08:00,false,2020-01-01 08:10
          3,measurement,1,2,u,0.99,2020-01-01 08:00,2020-01-01 08:00,false,2020-01-01 07:59
          4,measurement,1,2,u,9.01,2020-01-01 00:00,2020-01-02 00:00,true,
    expect:
      format: csv
      rows: |
        row_id,available_at,rejection_reason
        1,2020-01-01 09:00,
        2,2020-01-01 08:10,
        3,2020-01-01 08:00,implausible
        4,2020-01-02 00:00,implausible

  - name: timestamp_is_date_only_if_its_minute_is_padding
    model: wardcast_int_clinical_records
    overrides:
      vars: {source_timezone: Europe/Paris}
    given:
      - {input: ref('wardcast_int_concept_roles'), rows: []}
      - {input: ref('wardcast_int_persons'), rows: [{person_id: 9, earliest_record_at: "2000-01-01"}]}
      - input: ref('wardcast_stg_time_padding')
        format: csv
        rows: |
          source_table,timestamp_name,concept_id,type_concept_id,minute
          measurement,occurred,2,0,0
          measurement,occurred,2,0,720
      - input: ref('wardcast_stg_clinical_rows')
        format: csv
        rows: |
          row_id,source_table,concept_id,occurred_at,occurred_precision,occurred_minute,occurred_fallback_at,person_id
          1,measurement,1,2020-01-01 23:00,time,0,,1
          2,measurement,2,2020-01-01 23:00,time,0,,1
          3,measurement,1,2020-03-28 23:00,day,0,,1
          4,measurement,2,2020-01-02 11:00,time,720,,1
          5,measurement,2,2020-01-02 11:01,time,721,,1
          6,measurement,1,2020-01-02 22:59:59,day,1439,,1
          7,measurement,1,1999-12-31 23:59:59,time,59,2020-01-01 23:00,9
          8,measurement,1,2000-01-01 00:00,time,60,2020-01-01 23:00,9
          9,measurement,1,1999-12-31 23:59:59,time,59,,9
    expect:
      format: csv
      # The day of row 3 has 23 hours, because daylight saving starts. Rows 7 and 9 precede the birth.
      rows: |
        row_id,occurred_at,occurred_by
        1,2020-01-01 23:00,2020-01-01 23:00
        2,2020-01-01 23:00,2020-01-02 23:00
        3,2020-03-28 23:00,2020-03-29 22:00
        4,2020-01-01 23:00,2020-01-02 23:00
        5,2020-01-02 11:01,2020-01-02 11:01
        6,2020-01-01 23:00,2020-01-02 23:00
        7,2020-01-01 23:00,2020-01-02 23:00
        8,2000-01-01 00:00,2000-01-01 00:00
        9,,

  - name: copies_are_deduplicated_and_only_later_result_times_supersede
    model: wardcast_int_measurement_versions
    given:
      - {input: ref('wardcast_variables'), rows: []}
      - input: ref('wardcast_int_measurement_records')
        format: csv
        rows: |
          row_id,person_id,variable,measured_at,available_at,value,has_result_time,is_date_only,has_duplicate_key,source_table,output_source,rejection_reason
          1,1,copied,2020-01-01 08:00,2020-01-01 09:00,5,false,false,true,m,o,
          2,1,copied,2020-01-01 08:00,2020-01-01 10:00,5,true,false,true,m,o,
          3,1,restored,2020-01-01 08:00,2020-01-01 10:00,5,true,false,true,m,o,
          4,1,restored,2020-01-01 08:00,2020-01-01 10:00:01,1,true,false,true,m,o,
          5,1,restored,2020-01-01 08:00,2020-01-01 14:00,5,true,false,true,m,o,
          6,1,resulted_together,2020-01-01 08:00,2020-01-01 10:00,5,true,false,true,m,o,
          7,1,resulted_together,2020-01-01 08:00,2020-01-01 10:00,1,true,false,true,m,o,
          8,1,later_is_assumed,2020-01-01 08:00,2020-01-01 08:30,5,true,false,true,m,o,
          9,1,later_is_assumed,2020-01-01 08:00,2020-01-01 09:00,1,false,false,true,m,o,
          10,1,one_day,2020-01-01 00:00,2020-01-01 09:00,5,true,true,true,m,o,
          11,1,one_day,2020-01-01 00:00,2020-01-01 19:00,1,true,true,true,m,o,
          12,1,restored,2020-01-01 08:00,2020-01-01 09:00,5,true,false,true,m,o,
          13,1,restored,2020-01-01 08:00,2020-01-01 15:00,5,true,false,true,m,o,
          14,1,restored,2020-01-01 08:00,2020-01-01 08:30,1,false,false,true,m,o,
          15,1,cancelled,2020-01-01 08:00,2020-01-01 09:00,5,true,false,true,m,o,
          16,1,cancelled,2020-01-01 08:00,2020-01-01 10:00,,true,false,true,m,o,cancelled
          17,1,cancelled,2020-01-01 08:00,2020-01-01 10:00,6,true,true,true,m,o,
          18,1,two_drains,2020-01-01 08:00,2020-01-01 09:00,5,true,false,true,m,left,
          19,1,two_drains,2020-01-01 08:00,2020-01-01 10:00,1,true,false,true,m,right,
          20,1,repeated,2020-01-01 08:00,2020-01-01 10:00,,true,false,true,m,o,cancelled
          21,1,repeated,2020-01-01 08:00,2020-01-01 10:00,5,true,false,true,m,o,
    expect:
      format: csv
      rows: |
        row_id,is_copy,replaced_at
        1,true,
        2,false,
        3,true,2020-01-01 10:00:01
        4,false,2020-01-01 14:00
        5,false,
        6,false,
        7,false,
        8,false,
        9,false,
        10,false,
        11,false,
        12,false,2020-01-01 10:00:01
        13,true,
        14,true,
        15,false,2020-01-01 10:00
        17,false,
        18,false,
        19,false,
        21,false,

  - name: sum_requires_all_components_and_tracks_corrections
    model: wardcast_int_sums
    given:
      - input: ref('wardcast_variables')
        rows: [{variable: total, min_plausible: 0, max_plausible: 99}]
      - input: ref('wardcast_int_variable_inputs')
        rows: [{variable: total, operation: sum, input: a}, {variable: total, operation: sum, input: b}]
      - {input: ref('wardcast_int_source_units'), rows: [{variable: a}, {variable: b}]}
      - {input: ref('wardcast_int_patients'), rows: [{person_id: 1}]}
      - input: ref('wardcast_int_deduplicated_measurements')
        format: csv
        rows: |
          row_id,person_id,variable,measured_at,available_at,replaced_at,value,is_in_sum
          1,1,a,2020-01-01 08:00,2020-01-01 08:00,,1,true
          2,1,b,2020-01-01 08:00,2020-01-01 09:00,2020-01-01 10:00,2,true
          3,1,b,2020-01-01 08:00,2020-01-01 10:00,,4,true
          4,1,total,2020-01-01 08:00,2020-01-01 11:00,,5,true
          5,1,a,2020-01-01 12:00,2020-01-01 12:00,,1,true
          6,1,a,2020-01-01 14:00,2020-01-01 14:00,,3,true
          7,1,b,2020-01-01 14:00,2020-01-01 14:00,2020-01-01 15:00,4,true
    expect:
      format: csv
      rows: |
        value,available_at,replaced_at
        3,2020-01-01 09:00,2020-01-01 10:00
        5,2020-01-01 10:00,2020-01-01 11:00
        7,2020-01-01 14:00,2020-01-01 15:00

  - name: is_billing_depends_on_type_status_and_timestamp
    model: wardcast_int_event_records
    given:
      - input: ref('wardcast_int_concept_roles')
        rows:
          - {role: billing, concept_id: 32821}
          - {role: billing, concept_id: 32896}
          - {role: bedside_diagnosis, concept_id: 32840}
      - {input: ref('wardcast_variables'), rows: [{variable: event, turnaround_minutes: 0}]}
      - {input: ref('wardcast_int_event_concepts'), rows: [{variable: event, concept_id: 1}]}
      - {input: ref('wardcast_int_drug_types'), rows: []}
      - input: ref('wardcast_int_visits')
        rows:
          - {is_detail: false, person_id: 1, started_at: "2020-01-01 08:00"}
          - {is_detail: true, person_id: 1, started_at: "2020-01-01 10:00"}
      - input: ref('wardcast_int_clinical_records')
        format: csv
        rows: |
          visit_occurrence_id,person_id,source_table,concept_id,type_concept_id,status_concept_id,occurred_at,occurred_by,is_date_only
          1,1,condition_occurrence,1,32821,,2020-01-01 09:00,2020-01-01 09:00,false
          2,1,condition_occurrence,1,32840,,2020-01-01 08:01,2020-01-01 08:01,false
          3,1,condition_occurrence,1,32840,,2020-01-01 08:00,2020-01-01 08:00,false
          4,1,condition_occurrence,1,0,,2020-01-01 09:00,2020-01-01 09:00,false
          5,1,condition_occurrence,1,32840,32896,2020-01-01 09:00,2020-01-01 09:00,false
          6,1,condition_occurrence,1,32840,,2020-01-01 10:00,2020-01-01 10:00,false
          7,1,procedure_occurrence,1,0,,2020-01-01 08:00,2020-01-01 08:00,false
          8,1,procedure_occurrence,1,0,,2020-01-01 08:01,2020-01-01 08:01,false
          9,1,procedure_occurrence,1,0,,2020-01-01 10:00,2020-01-01 10:00,false
    expect:
      format: csv
      rows: |
        visit_occurrence_id,is_billing
        1,true
        2,false
        3,true
        4,true
        5,true
        6,true
        7,true
        8,false
        9,false

  - name: billing_code_is_available_coding_delay_days_after_discharge
    model: wardcast_int_events
    overrides:
      vars: {coding_delay_days: 7}
    given:
      - {input: ref('wardcast_int_visits'), rows: []}
      - {input: ref('wardcast_int_stay_visits'), rows: []}
      - {input: ref('wardcast_int_procedure_dates'), rows: [{procedure_dates: admission}]}
      - input: ref('wardcast_int_stays')
        format: csv
        rows: |
          stay_id,person_id,started_at,ended_at,end_known_at
          1,1,2020-01-01 08:00,2020-01-05 10:00,2020-01-05 10:00
          2,2,2020-01-01 08:00,,
          3,3,2020-01-01 08:00,2020-01-05 10:00,2020-01-05 10:00
          4,4,2020-01-01 08:00,2020-01-05 10:00,2020-01-05 10:00
      - input: ref('wardcast_int_event_records')
        format: csv
        rows: |
          person_id,occurred_at,occurred_by,available_at,is_billing,is_dated_procedure,is_at_admission
          1,2020-01-01 09:00,2020-01-01 09:00,2020-01-01 09:00,true,false,false
          2,2020-01-01 09:00,2020-01-01 09:00,2020-01-01 09:00,true,false,false
          3,2020-01-01 08:01,2020-01-01 08:01,2020-01-01 08:01,false,false,false
          4,2020-01-01,2020-01-02,2020-01-02,false,true,true
    expect:
      format: csv
      # Person 1 has a billing code, 2 has one in an open stay, 3 has a bedside event, and 4 has a date-only procedure
      # on the day of admission.
      rows: |
        person_id,available_at
        1,2020-01-12 10:00
        2,
        3,2020-01-01 08:01
        4,2020-01-12 10:00
