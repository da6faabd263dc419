version: 2

anchors:
  - &extract {input: ref('wardcast_int_extract'), rows: [{data_ends_at: "2020-03-01 00:00"}]}
  - &no_stays {input: ref('wardcast_int_stays'), rows: []}
  - &no_visits {input: ref('wardcast_int_visits'), rows: []}
  - &no_triggers {input: ref('wardcast_int_triggers'), rows: []}
  - &no_results {input: ref('wardcast_int_outcome_results'), rows: []}
  - &no_custom_labels {input: ref('wardcast_int_custom_labels'), rows: []}

unit_tests:
  - name: horizon_starts_at_anchor_discharge_or_prediction
    model: wardcast_int_horizons
    given:
      - input: ref('wardcast_int_follow_up')
        rows:
          - {admissions_end_at: "2021-01-01", stays_end_at: "2021-01-02", visits_end_at: "2021-01-03",
             hospital_deaths_end_at: "2021-01-04", deaths_end_at: "2021-01-05", records_hospital_deaths: true,
             death_records: hospital_only}
      - input: ref('wardcast_int_study_settings')
        format: csv
        rows: |
          study,anchor,outcome,outcome_setting,outcome_days,gap_hours,within_hours
          stay,icu_admission,stay_over_days,hospital,7,0,
          icu_stay,icu_admission,icu_stay_over_days,icu,7,0,
          death,icu_admission,hospital_death,hospital,,0,
          icu_death,icu_admission,icu_death,icu,,0,
          month,icu_admission,death_within_days,anywhere,30,0,
          return,hospital_discharge,readmission_within_days,anywhere,30,0,
          event,icu_admission,event,anywhere,,2,6
      - input: ref('wardcast_int_episode_stays')
        format: csv
        rows: |
          study,anchor_at,anchor_by,predict_at,stay_ended_at,stay_end_known_at,icu_ended_at,in_hospital_until,in_icu_until,died_in_hospital,died_in_icu
          stay,2020-01-01,2020-01-02,,2020-01-09,,2020-01-03,2020-01-08,2020-01-02,,
          icu_stay,2020-01-01,2020-01-01,,2020-01-09,,2020-01-03,2020-01-08,2020-01-02,,
          death,2020-01-01,2020-01-01,,2020-01-09,,2020-01-03,,,true,false
          icu_death,2020-01-01,2020-01-01,,2020-01-09,,2020-01-03,,,true,false
          month,2020-01-01,2020-01-01,,2020-01-09,,2020-01-03,,,,
          return,2020-01-02,2020-01-02,,2020-01-01,2020-01-02,,,,,
          event,2020-01-01,2020-01-02,2020-01-02 12:00,,,,,,,
    expect:
      format: csv
      rows: |
        study,gap_ends_at,horizon_ends_at,horizon_ends_by,setting_ended_at,stayed_until,died_in_setting,follow_up_ends_at,missing_source
        stay,,2020-01-08,2020-01-09,2020-01-09,2020-01-08,,2021-01-02,
        icu_stay,,2020-01-08,2020-01-08,2020-01-03,2020-01-02,,2021-01-02,
        death,,,,2020-01-09,,true,2021-01-04,
        icu_death,,,,2020-01-03,,false,2021-01-04,
        month,,2020-01-31,2020-01-31,,,,2021-01-05,no_deaths_after_discharge
        return,,2020-01-31,2020-02-01,,,,2021-01-01,
        event,2020-01-02 14:00,2020-01-02 20:00,2020-01-02 20:00,,,,2021-01-03,

  - name: stay_over_days_is_exclusive_and_requires_complete_horizon
    model: wardcast_int_outcomes
    given:
      - *extract
      - *no_stays
      - *no_visits
      - *no_triggers
      - *no_results
      - *no_custom_labels
      - input: ref('wardcast_int_horizons')
        format: csv
        rows: |
          outcome,outcome_setting,episode_id,stay_id,horizon_ends_at,horizon_ends_by,stay_ended_at,icu_ended_at,setting_ended_at,setting_end_known_at,died_at,died_in_setting,stayed_until,anchor_at
          stay_over_days,hospital,exactly_7_days,1,2020-01-08,2020-01-08,2020-01-08,2020-01-02,2020-01-08,,,false,,2020-01-01
          stay_over_days,hospital,a_second_more,1,2020-01-08,2020-01-08,2020-01-08 00:00:01,2020-01-02,2020-01-08 00:00:01,,,false,,2020-01-01
          stay_over_days,hospital,died_first,1,2020-01-08,2020-01-08,2020-01-09,2020-01-02,2020-01-09,,2020-01-05,true,,2020-01-01
          stay_over_days,hospital,open,1,2020-01-08,2020-01-08,,2020-01-02,,,,false,,2020-01-01
          stay_over_days,hospital,horizon_at_data_end,1,2020-03-01,2020-03-01,2020-02-26,,2020-02-26,,,false,,2020-02-23
          stay_over_days,hospital,horizon_just_after,1,2020-03-01 00:00:01,2020-03-01 00:00:01,2020-02-26,,2020-02-26,,,false,,2020-02-23
          stay_over_days,hospital,open_on_day_7,1,2020-01-08,2020-01-08,,,,,,false,2020-01-08,2020-01-01
          stay_over_days,hospital,open_a_second_more,1,2020-01-08,2020-01-08,,,,,,false,2020-01-08 00:00:01,2020-01-01
          stay_over_days,hospital,dates_6_days_apart,1,2020-01-08,2020-01-09,2020-01-07,,2020-01-07,2020-01-08,,false,,2020-01-01
          stay_over_days,hospital,dates_7_days_apart,1,2020-01-08,2020-01-09,2020-01-08,,2020-01-08,2020-01-09,,false,,2020-01-01
          stay_over_days,hospital,dates_8_days_apart,1,2020-01-08,2020-01-09,2020-01-09,,2020-01-09,2020-01-10,,false,,2020-01-01
          icu_stay_over_days,icu,icu_exactly_7_days,1,2020-01-08,2020-01-08,2020-01-20,2020-01-08,2020-01-08,,,false,,2020-01-01
          icu_stay_over_days,icu,icu_a_second_more,1,2020-01-08,2020-01-08,,2020-01-08 00:00:01,2020-01-08 00:00:01,,,false,,2020-01-01
          icu_stay_over_days,icu,icu_open,1,2020-01-08,2020-01-08,,,,,,false,,2020-01-01
          icu_stay_over_days,icu,icu_open_on_day_7,1,2020-01-08,2020-01-08,,,,,,false,2020-01-08,2020-01-01
          icu_stay_over_days,icu,icu_open_a_second_more,1,2020-01-08,2020-01-08,,,,,,false,2020-01-08 00:00:01,2020-01-01
    expect:
      format: csv
      rows: |
        episode_id,has_outcome,died_first,unlabelled_reason
        exactly_7_days,false,false,
        a_second_more,true,false,
        died_first,false,true,
        open,false,false,still_in_hospital
        horizon_at_data_end,false,false,
        horizon_just_after,false,false,horizon_after_data_ends
        open_on_day_7,false,false,still_in_hospital
        open_a_second_more,true,false,
        dates_6_days_apart,false,false,
        dates_7_days_apart,,false,outcome_time_imprecise
        dates_8_days_apart,true,false,
        icu_exactly_7_days,false,false,
        icu_a_second_more,true,false,
        icu_open,false,false,still_in_icu
        icu_open_on_day_7,false,false,still_in_icu
        icu_open_a_second_more,true,false,

  - name: death_label_requires_setting_or_horizon_and_complete_follow_up
    model: wardcast_int_outcomes
    given:
      - *extract
      - *no_stays
      - *no_visits
      - *no_triggers
      - *no_results
      - *no_custom_labels
      - input: ref('wardcast_int_horizons')
        format: csv
        rows: |
          outcome,episode_id,horizon_ends_at,horizon_ends_by,setting_end_known_at,died_at,died_by,died_in_setting,follow_up_ends_at,undated_death_after_at,disputed_death_at,anchor_at
          hospital_death,in_hospital,,,2020-01-09,2020-01-09,,true,,,,2020-01-01
          hospital_death,at_home,,,2020-01-09,2020-01-10,,false,,,,2020-01-01
          hospital_death,as_deaths_end,,,2020-01-09,,,false,2020-01-09,,,2020-01-01
          hospital_death,after_deaths_end,,,2020-01-09 00:00:01,,,false,2020-01-09,,,2020-01-01
          hospital_death,disputed,,,2020-01-09,2020-01-09,,true,,,2020-01-09,2020-01-01
          icu_death,maybe_on_the_ward,,,2020-01-03,2020-01-03,,,,,,2020-01-01
          death_within_days,on_day_30,2020-01-31,2020-01-31,,2020-01-31,,false,,,,2020-01-01
          death_within_days,a_second_later,2020-01-31,2020-01-31,,2020-01-31 00:00:01,,false,,,,2020-01-01
          death_within_days,early_in_truncated_horizon,2020-03-16,2020-03-16,,2020-02-20,,false,,,,2020-01-01
          death_within_days,early_in_truncated_follow_up,2020-01-31,2020-01-31,,2020-01-05,,false,2020-01-30,,,2020-01-01
          death_within_days,dated_before,2020-01-31 12:00,2020-01-31 12:00,,2020-01-30,2020-01-31,false,,,,2020-01-01
          death_within_days,dated_on_the_last_day,2020-01-31 12:00,2020-01-31 12:00,,2020-01-31,2020-02-01,false,,,,2020-01-01
          death_within_days,undated_last_stay_inside,2020-01-31,2020-01-31,,,,false,,2020-01-31,,2020-01-01
          death_within_days,undated_last_stay_after,2020-01-31,2020-01-31,,,,false,,2020-01-31 00:00:01,,2020-01-01
    expect:
      format: csv
      rows: |
        episode_id,has_outcome,label_known_at,unlabelled_reason
        in_hospital,true,2020-01-09,
        at_home,false,2020-01-09,
        as_deaths_end,false,2020-01-09,
        after_deaths_end,false,2020-01-09 00:00:01,after_deaths_end
        disputed,true,2020-01-09,death_disputed
        maybe_on_the_ward,,2020-01-03,outcome_time_imprecise
        on_day_30,true,2020-01-31,
        a_second_later,false,2020-01-31,
        early_in_truncated_horizon,true,2020-03-16,horizon_after_data_ends
        early_in_truncated_follow_up,true,2020-01-31,after_deaths_end
        dated_before,true,2020-01-31 12:00,
        dated_on_the_last_day,,2020-01-31 12:00,outcome_time_imprecise
        undated_last_stay_inside,false,2020-01-31,death_date_unknown
        undated_last_stay_after,false,2020-01-31,

  - name: death_label_in_open_stay_requires_presence_past_horizon
    model: wardcast_int_outcomes
    given:
      - *extract
      - *no_stays
      - *no_visits
      - *no_triggers
      - *no_results
      - *no_custom_labels
      - input: ref('wardcast_int_horizons')
        format: csv
        rows: |
          outcome,outcome_setting,episode_id,stay_id,horizon_ends_at,horizon_ends_by,in_hospital_until,missing_source
          death_within_days,anywhere,present_past_horizon,1,2020-01-31,2020-01-31,2020-01-31 00:00:01,
          death_within_days,anywhere,present_until_horizon,1,2020-01-31,2020-01-31,2020-01-31,
          death_within_days,anywhere,null_visit_end,1,2020-01-31,2020-01-31,,
          death_within_days,anywhere,no_deaths_recorded,1,2020-01-31,2020-01-31,2020-02-01,no_death_table
    expect:
      format: csv
      rows: |
        episode_id,has_outcome,unlabelled_reason
        present_past_horizon,false,
        present_until_horizon,false,still_in_hospital
        null_visit_end,false,still_in_hospital
        no_deaths_recorded,false,no_death_table

  - name: readmission_label_covers_discharge_to_horizon_end
    model: wardcast_int_outcomes
    given:
      - *extract
      - *no_triggers
      - *no_results
      - *no_custom_labels
      - input: ref('wardcast_int_horizons')
        format: csv
        rows: |
          study,outcome,episode_id,person_id,stay_id,stay_ended_at,stay_end_known_at,predict_at,horizon_ends_at
          r,readmission_within_days,on_day_30,1,1,2020-01-01,2020-01-01,2020-01-02,2020-01-31
          r,readmission_within_days,a_second_later,2,1,2020-01-01,2020-01-01,2020-01-02,2020-01-31
          r,readmission_within_days,at_the_prediction,3,1,2020-01-01,2020-01-01,2020-01-02,2020-01-31
          r,readmission_within_days,just_after_it,4,1,2020-01-01,2020-01-01,2020-01-02,2020-01-31
          r,readmission_within_days,only_earlier_stays,5,1,2020-01-01,2020-01-01,2020-01-02,2020-01-31
          r,readmission_within_days,dated_on_day_30,6,1,2020-01-01,2020-01-01,2020-01-02,2020-01-31
          r,readmission_within_days,after_the_death,7,1,2020-01-01,2020-01-01,2020-01-02,2020-01-31
          r,readmission_within_days,of_unknown_start,8,1,2020-01-01,2020-01-01,2020-01-02,2020-01-31
      - input: ref('wardcast_int_stays')
        format: csv
        rows: |
          person_id,stay_id,admitted_at,admitted_by,admission_known_at,is_after_death
          1,2,2020-01-31,,2020-01-31,
          2,2,2020-01-31 00:00:01,,2020-01-31 00:00:01,
          3,2,2020-01-02,,2020-01-02,
          4,2,2020-01-02 00:00:01,,2020-01-02 00:00:01,
          5,2,2019-12-01,,2019-12-01,
          6,2,2020-01-31,2020-02-01,2020-02-01,
          7,2,2020-01-10,,2020-01-10,true
      - input: ref('wardcast_int_visits')
        rows:
          - {person_id: 8, is_detail: false, may_be_admission: true, rejection_reason: no_time, ended_at: "2020-02-20"}
    expect:
      format: csv
      rows: |
        episode_id,has_outcome,had_outcome_already
        on_day_30,true,false
        a_second_later,false,false
        at_the_prediction,true,true
        just_after_it,true,false
        only_earlier_stays,false,false
        dated_on_day_30,,false
        after_the_death,false,false
        of_unknown_start,,false

  - name: event_label_covers_gap_end_to_horizon_end_within_setting
    model: wardcast_int_outcomes
    given:
      - *extract
      - *no_stays
      - *no_visits
      - *no_custom_labels
      - input: ref('wardcast_int_horizons')
        format: csv
        rows: |
          study,outcome,outcome_setting,is_discharged,episode_id,person_id,stay_id,anchor_at,predict_at,gap_ends_at,horizon_ends_at,stay_ended_at
          e,event,hospital,false,at_the_prediction,1,1,2020-01-01,2020-01-01 12:00,2020-01-01 14:00,2020-01-01 20:00,2020-01-09
          e,event,hospital,false,as_the_gap_ends,2,1,2020-01-01,2020-01-01 12:00,2020-01-01 14:00,2020-01-01 20:00,2020-01-09
          e,event,hospital,false,just_after_the_gap,3,1,2020-01-01,2020-01-01 12:00,2020-01-01 14:00,2020-01-01 20:00,2020-01-09
          e,event,hospital,false,as_the_horizon_ends,4,1,2020-01-01,2020-01-01 12:00,2020-01-01 14:00,2020-01-01 20:00,2020-01-09
          e,event,hospital,false,just_after_the_horizon,5,1,2020-01-01,2020-01-01 12:00,2020-01-01 14:00,2020-01-01 20:00,2020-01-09
          e,event,hospital,false,only_billed,6,1,2020-01-01,2020-01-01 12:00,2020-01-01 14:00,2020-01-01 20:00,2020-01-09
          e,event,hospital,false,in_an_earlier_stay,7,1,2020-01-01,2020-01-01 12:00,2020-01-01 14:00,2020-01-01 20:00,2020-01-09
          e,event,hospital,false,pending_as_the_horizon_ends,8,1,2020-01-01,2020-01-01 12:00,2020-01-01 14:00,2020-01-01 20:00,2020-01-09
          e,event,hospital,false,pending_after_the_horizon,9,1,2020-01-01,2020-01-01 12:00,2020-01-01 14:00,2020-01-01 20:00,2020-01-09
          e,event,hospital,false,negative_as_the_data_end,10,1,2020-01-01,2020-01-01 12:00,2020-01-01 14:00,2020-01-01 20:00,2020-01-09
          e,event,hospital,false,negative_after_it,11,1,2020-01-01,2020-01-01 12:00,2020-01-01 14:00,2020-01-01 20:00,2020-01-09
          e,event,hospital,false,dated_on_that_day,12,1,2020-01-01,2020-01-01 12:00,2020-01-01 14:00,2020-01-01 20:00,2020-01-09
      - input: ref('wardcast_int_outcome_results')
        format: csv
        rows: |
          study,person_id,occurred_at,occurred_by,available_at
          e,8,2020-01-01 20:00,2020-01-01 20:00,
          e,9,2020-01-01 20:00:01,2020-01-01 20:00:01,
          e,10,2020-01-01 20:00,2020-01-01 20:00,2020-03-01 00:00
          e,11,2020-01-01 20:00,2020-01-01 20:00,2020-03-01 00:00:01
      - input: ref('wardcast_int_triggers')
        format: csv
        rows: |
          study,setting,person_id,occurred_at,occurred_by,billed_stay_id
          e,outcome,1,2020-01-01 12:00,2020-01-01 12:00,
          e,outcome,2,2020-01-01 14:00,2020-01-01 14:00,
          e,outcome,3,2020-01-01 14:00:01,2020-01-01 14:00:01,
          e,outcome,4,2020-01-01 20:00,2020-01-01 20:00,
          e,outcome,5,2020-01-01 20:00:01,2020-01-01 20:00:01,
          e,outcome,6,2020-01-01,2020-01-01,1
          e,outcome,12,2020-01-01,2020-01-02,
          e,outcome,7,2019-12-31 23:59:59,2019-12-31 23:59:59,
    expect:
      format: csv
      rows: |
        episode_id,has_outcome,had_outcome_already,unlabelled_reason
        at_the_prediction,true,true,outcome_in_gap
        as_the_gap_ends,true,false,outcome_in_gap
        just_after_the_gap,true,false,
        as_the_horizon_ends,true,false,
        just_after_the_horizon,false,false,
        only_billed,false,false,outcome_time_unknown
        in_an_earlier_stay,false,false,
        pending_as_the_horizon_ends,false,false,outcome_pending
        pending_after_the_horizon,false,false,
        negative_as_the_data_end,false,false,
        negative_after_it,false,false,outcome_pending
        dated_on_that_day,,false,outcome_time_imprecise

  - name: episode_is_excluded_unless_at_risk_at_prediction
    model: wardcast_int_episodes
    given:
      - input: ref('wardcast_int_study_settings')
        rows: [{study: s, anchor: icu_admission, outcome_setting: icu, holdout_share: 0}]
      - input: ref('wardcast_int_extract')
        rows: [{data_ends_at: "2020-01-02"}]
      - input: ref('wardcast_int_anchors')
        format: csv
        rows: |
          study,episode_id,stay_id,predict_at
          s,a,1,2020-01-02
          s,b,1,2020-01-02
          s,c,1,2020-01-02
          s,d,1,2020-01-02
          s,e,1,2020-01-02 00:00:01
      - input: ref('wardcast_int_episode_stays')
        format: csv
        rows: |
          study,episode_id,icu_started_at,icu_ended_at,stay_ended_at,died_at
          s,a,2020-01-01,2020-01-02 00:00:01,2020-01-02 00:00:01,2020-01-02 00:00:01
          s,b,2020-01-01,,,2020-01-02
          s,c,2020-01-01,,2020-01-02,
          s,d,2020-01-01,2020-01-02,,
          s,e,2020-01-01,,,
      - input: ref('wardcast_int_episode_context')
        format: csv
        rows: &five_episodes |
          study,episode_id
          s,a
          s,b
          s,c
          s,d
          s,e
      - {input: ref('wardcast_int_eligibility'), format: csv, rows: *five_episodes}
      - {input: ref('wardcast_int_outcomes'), format: csv, rows: *five_episodes}
    expect:
      format: csv
      rows: |
        episode_id,exclusion
        a,
        b,died_before_prediction
        c,discharged_before_prediction
        d,left_icu_before_prediction
        e,prediction_not_due
