version: 2

anchors:
  - &one_window
    input: ref('wardcast_int_windows')
    format: csv
    rows: |
      window_id,is_untimed,person_id,stay_id,window_start_at,recent_from,predict_at,is_extended
      1,false,1,10,2020-01-01 08:00,2020-01-01 11:00,2020-01-01 12:00,true

unit_tests:
  - name: value_is_included_if_in_window_and_available_by_prediction
    model: wardcast_int_window_measurements
    given:
      - {<<: *one_window, input: "ref('wardcast_int_value_windows')"}
      - input: ref('wardcast_int_measurements')
        format: csv
        rows: |
          row_id,person_id,variable,measured_at,available_at,replaced_at,measured_by
          1,1,just_before_the_window,2020-01-01 07:59:59,2020-01-01 09:00,,
          2,1,as_the_window_opens,2020-01-01 08:00,2020-01-01 08:00,,
          3,1,available_at_the_prediction,2020-01-01 12:00,2020-01-01 12:00,,
          4,1,available_just_after,2020-01-01 09:00,2020-01-01 12:00:01,,
          5,1,corrected_at_the_prediction,2020-01-01 09:00,2020-01-01 10:00,2020-01-01 12:00,
          6,1,corrected_just_after,2020-01-01 09:00,2020-01-01 10:00,2020-01-01 12:00:01,
          7,2,other_person,2020-01-01 09:00,2020-01-01 09:00,,
          8,1,dated_until_the_window_opens,2019-12-31 08:00,2020-01-01 08:00,,2020-01-01 08:00
          9,1,dated_until_just_after,2019-12-31 08:00:01,2020-01-01 08:00:01,,2020-01-01 08:00:01
    expect:
      format: csv
      rows: |
        variable
        as_the_window_opens
        available_at_the_prediction
        corrected_just_after
        dated_until_just_after

  - name: untimed_window_is_aggregated_only_if_a_value_is_late_or_replaced
    model: wardcast_int_value_windows
    given:
      - input: ref('wardcast_int_windows')
        format: csv
        rows: |
          window_id,is_untimed,person_id,window_start_at,predict_at
          0,false,1,2020-01-01 08:00,2020-01-01 12:00
          1,true,1,2020-01-01 08:00,2020-01-01 12:00
          2,true,2,2020-01-01 08:00,2020-01-01 12:00
          3,true,3,2020-01-01 08:00,2020-01-01 12:00
          4,true,4,2020-01-01 08:00,2020-01-01 12:00
      - input: ref('wardcast_int_measurements')
        format: csv
        rows: |
          person_id,measured_at,available_at,replaced_at
          1,2020-01-01 09:00,2020-01-01 12:00,
          2,2020-01-01 09:00,2020-01-01 12:00:01,
          3,2020-01-01 09:00,2020-01-01 09:00,2020-01-01 12:00
          4,2020-01-01 09:00,2020-01-01 09:00,2020-01-01 12:00:01
    expect:
      rows: [{window_id: 0}, {window_id: 2}, {window_id: 4}]

  - name: event_is_included_if_available_and_not_billed_for_current_stay
    model: wardcast_int_window_events
    given:
      - *one_window
      - input: ref('wardcast_int_events')
        format: csv
        rows: |
          person_id,variable,occurred_at,available_at,billed_stay_id,replaced_at
          1,available_at_the_prediction,2020-01-01 09:00,2020-01-01 12:00,,
          1,available_just_after,2020-01-01 09:00,2020-01-01 12:00:01,,
          1,never_available,2020-01-01 09:00,,9,
          1,billed_for_an_earlier_stay,2019-01-01 09:00,2019-01-12 09:00,9,
          1,billed_for_this_stay,2020-01-01 08:00,2020-01-01 09:00,10,
          1,cancelled_at_the_prediction,2020-01-01 09:00,2020-01-01 09:00,,2020-01-01 12:00
          1,cancelled_just_after,2020-01-01 09:00,2020-01-01 09:00,,2020-01-01 12:00:01
    expect:
      format: csv
      rows: |
        variable
        available_at_the_prediction
        billed_for_an_earlier_stay
        cancelled_just_after

  - name: ratio_uses_latest_denominator_within_lookback
    model: wardcast_int_window_ratios
    given:
      - input: ref('wardcast_variables')
        rows: [{variable: ratio, lookback_minutes: 60}]
      - input: ref('wardcast_int_variable_roles')
        rows:
          - {variable: ratio, variable_id: 1, is_requested: true}
          - {variable: numerator, variable_id: 2}
          - {variable: denominator, variable_id: 3}
      - input: ref('wardcast_int_variable_inputs')
        rows:
          - {variable: ratio, operation: ratio, input: numerator, is_first: true}
          - {variable: ratio, operation: ratio, input: denominator, is_first: false}
      - input: ref('wardcast_int_window_pooled_values')
        format: csv
        rows: |
          window_id,row_id,variable_id,is_ratio_input,measured_at,value
          1,1,3,true,2020-01-01 08:00,2
          1,2,2,true,2020-01-01 07:59:59,10
          1,3,2,true,2020-01-01 08:00,20
          1,4,2,true,2020-01-01 09:00,30
          1,5,2,true,2020-01-01 09:00:01,40
    expect:
      rows: [{value: 10}, {value: 15}]

  - name: aggregates_order_by_time_then_row_id_and_recent_from_is_inclusive
    model: wardcast_int_value_aggregates
    given:
      - input: ref('wardcast_variables')
        rows: [{variable: urine, is_output: true}]
      - {input: ref('wardcast_int_variable_roles'), rows: [{variable: urine, variable_id: 1}]}
      - input: ref('wardcast_int_window_values')
        format: csv
        rows: |
          window_id,row_id,variable_id,measured_at,value,is_extended,recent_from,predict_at
          1,9,1,2020-01-01 09:00,1,true,2020-01-01 11:00,2020-01-01 12:00
          1,8,1,2020-01-01 09:00,3,true,2020-01-01 11:00,2020-01-01 12:00
          1,1,1,2020-01-01 11:00,2,true,2020-01-01 11:00,2020-01-01 12:00
    expect:
      rows:
        - {is_recent: false, min: 1, max: 3, first: 3, last: 2, mean: 2, count: 3, sd: 1, slope: 0, change: -1,
           hours_since_last: 1, total: 6}
        - {is_recent: true, min: 2, max: 2, first: 2, last: null, mean: 2, count: 1, sd: null, slope: null,
           change: null, hours_since_last: null, total: 2}
