version: 2

models:
  - name: wardcast_int_study_settings
    description: One row per study or window grid point, with the settings that SQL models read as columns.

  - name: wardcast_int_study_references
    description: One row per study, setting, and variable or care site that the setting references.

  - name: wardcast_int_file_request
    description: One row of JSON with the paths that the settings name, and the columns that are read from them.

  - name: wardcast_int_lineage
    description: >
      One row per built model, with the fingerprints of its settings and contents, and whether an input has changed
      since it was built.
