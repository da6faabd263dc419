vars:
  # Name your OMOP directory here. Until then, the synthetic demo hospital is used.
  # omop_path: /data/omop
  studies:
    mortality_48h:
      window_after_hours: 48
      outcome: hospital_death
