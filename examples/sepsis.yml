# The cohort of the EHR-ML paper: ICU patients whose stay has a sepsis code. Set omop_path in vars.yml, then run
#   make build SETTINGS=examples/sepsis.yml
# Most sepsis codes are written after discharge, so this cohort could not be selected at the prediction time.
# `studies.cohort_timing` and the report state that. To use only the codes known by then, write `requires: sepsis`.
studies:
  sepsis_mortality: &sepsis
    window_after_hours: 48
    outcome: hospital_death
    eligibility: {coded_in_stay: sepsis}
    architecture: paper
    intended_use: Research on which patients with sepsis are most at risk after two days of intensive care.
  sepsis_icu_stay_over_7_days:
    <<: *sepsis
    outcome: {icu_stay_over_days: 7}
  sepsis_icu_stay_over_14_days:
    <<: *sepsis
    outcome: {icu_stay_over_days: 14}
