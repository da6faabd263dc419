# An existing dbt project that adds wardcast as a package, and gives it OMOP tables from its own models.
name: warehouse
profile: wardcast

flags:
  send_anonymous_usage_stats: false

vars:
  wardcast:
    omop_models: {person: omop_person, visit_occurrence: omop_visit, measurement: omop_measurement}
    studies:
      ward_death:
        anchor: hospital_admission
        window_after_hours: 12
        outcome: hospital_death
        learners: [logistic_regression]

models:
  # wardcast's tables get a schema of their own, so that its `metrics` and ours can both exist.
  wardcast:
    +schema: risk
