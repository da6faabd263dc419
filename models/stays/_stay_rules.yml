version: 2

anchors:
  - &default_site
    vars: {source_timezone: UTC, transfer_gap_minutes: 1}

unit_tests:
  - name: hospital_death_is_within_30_minutes_or_on_date_of_discharge
    model: wardcast_int_deaths
    overrides: *default_site
    given:
      - {input: ref('wardcast_int_extract'), rows: [{data_ends_at: "2020-03-01 00:00"}]}
      - input: ref('wardcast_int_stays')
        format: csv
        rows: |
          stay_id,person_id,started_at,ended_at,end_known_at,is_after_death
          1,1,2020-01-01,2020-01-05 10:00,2020-01-05 10:00,false
          2,2,2020-01-01,2020-01-05 10:00,2020-01-05 10:00,false
          3,3,2020-01-01,2020-01-05 10:00,2020-01-05 10:00,false
          4,4,2020-01-01,2020-01-05 10:00,2020-01-05 10:00,false
          5,5,2020-01-01,2020-01-05 10:00,2020-01-05 10:00,false
          55,5,2020-01-05 10:00,2020-01-07 10:00,2020-01-07 10:00,true
      - input: ref('wardcast_int_reconciled_deaths')
        format: csv
        rows: |
          person_id,died_at,died_by
          1,2020-01-05 10:30,2020-01-05 10:30
          2,2020-01-05 10:30:01,2020-01-05 10:30:01
          3,2020-01-05,2020-01-06
          4,2020-01-06,2020-01-07
          5,2020-01-05 10:00,2020-01-05 10:00
          6,2020-03-01 00:00:01,2020-03-01 00:00:01
    expect:
      format: csv
      rows: |
        person_id,stay_id,died_at
        1,1,2020-01-05 10:00
        2,,2020-01-05 10:30:01
        3,3,2020-01-05 10:00
        4,,2020-01-06
        5,5,2020-01-05 10:00

  - name: contiguous_icu_details_are_merged_and_clipped_to_discharge
    model: wardcast_int_icu_stays
    overrides: *default_site
    given:
      - input: ref('wardcast_int_stays')
        rows: [{stay_id: 1, ended_at: "2020-01-05", end_known_at: "2020-01-05"}]
      - input: ref('wardcast_int_stay_visits')
        format: csv
        rows: |
          stay_id,row_id,is_detail,is_icu,started_at,ended_at,end_known_at
          1,1,true,true,2020-01-01,2020-01-02,2020-01-02
          1,2,true,true,2020-01-02 00:01,2020-01-03,2020-01-03
          1,3,true,true,2020-01-03 00:01:01,2020-01-06,2020-01-06
    expect:
      format: csv
      rows: |
        icu_number,started_at,ended_at
        1,2020-01-01,2020-01-03
        2,2020-01-03 00:01:01,2020-01-05
