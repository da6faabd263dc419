version: 2

models:
  - name: wardcast_int_persons
    description: One row per person.

  - name: wardcast_int_cohort_entries
    description: One row per source row of `cohort`, with its time as an interval.

  - name: wardcast_int_visit_spans
    description: One row per source row of `visit_occurrence` and `visit_detail`, with its start and end as intervals.

  - name: wardcast_int_narrowed_spans
    description: >
      One row per visit span, with details linked to visits and date-only times narrowed by timestamped records of the
      same instant.

  - name: wardcast_int_extract
    description: "One row: when the extract ends, and whether its dates are shifted."

  - name: wardcast_int_open_stay_ends
    description: One row per visit end that is only the extraction time.

  - name: wardcast_int_visits
    description: One row per visit or detail, with whether it is open, an admission or in an ICU.

  - name: wardcast_int_death_records
    description: One row per record of a death, in any table.

  - name: wardcast_int_reconciled_deaths
    description: One row per person with a death record, from the record that is best supported.

  - name: wardcast_int_stay_visits
    description: One row per visit or detail that is part of a hospital stay.

  - name: wardcast_int_stays
    description: "One row per hospital stay: admissions that are contiguous or overlap."
    data_tests:
      - wardcast.unique_grain:
          name: wardcast_int_stays_grain
          arguments: {columns: [stay_id]}

  - name: wardcast_int_icu_stays
    description: "One row per ICU stay: ICU details that are contiguous or overlap."

  - name: wardcast_int_deaths
    description: One row per person who had died by the data end, with the stay that the death ended.

  - name: wardcast_int_patients
    description: One row per person with a hospital stay or a cohort entry.

  - name: wardcast_int_daily_counts
    description: One row per series of visit or death records and day, with its record count.

  - name: wardcast_int_recording_ends
    description: One row per series of visit or death records, with the time at which it stops being dense.

  - name: wardcast_int_follow_up
    description: One row, with the end of follow-up for each type of outcome.

  - name: wardcast_int_concept_roles
    description: One row per role, such as marking an ICU, and concept.
