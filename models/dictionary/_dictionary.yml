version: 2

models:
  - name: wardcast_variables
    description: >
      The dictionary has one row per variable. It consists of the built-in entries, overridden field by field by var
      `dictionary`.
    data_tests:
      - wardcast.unique_grain:
          name: wardcast_variables_grain
          arguments: {columns: [variable]}
    columns:
      - name: variable
        description: The name by which studies and features refer to the variable.
      - name: meaning
        description: A plain-language description of the variable.
      - name: variable_group
        description: >
          The group of the variable: `vital` or `laboratory` (both are measured), `derived`, `event` or `context`.
      - name: unit
        description: The unit of every value in `features`.
      - name: site_unit
        description: The unit that is assumed for this site's rows that have no unit.
      - name: min_plausible
        description: The minimum accepted value, in `unit`. Lower values are rejected as implausible.
      - name: max_plausible
        description: The maximum accepted value, in `unit`. Higher values are rejected as implausible.
      - name: missing_codes
        description: The source values that mean "not measured", separated by `|`.
      - name: turnaround_minutes
        description: The assumed delay from measurement to availability, for a row that has no result time.
      - name: is_output
        description: Whether the variable is an output whose values are summed, such as urine volume.
      - name: is_default
        description: Whether a study uses the variable by default.
      - name: is_saps2
        description: Whether the variable is an input of SAPS II.
      - name: has_descendants
        description: For an event, whether the descendants of its concepts also match.
      - name: value_concepts
        description: For an event, the result concepts that qualify, separated by `|`.
      - name: operation
        description: "For a computed variable, the operation that computes it: `sum`, `either` or `ratio`."
      - name: inputs
        description: The variables that it is computed from, separated by `|`.
      - name: lookback_minutes
        description: For a ratio, the maximum time by which the denominator may precede the numerator.
      - name: is_synthetic
        description: '{{ doc("wardcast_is_synthetic") }}'

  - name: wardcast_int_variable_concepts
    description: One row per variable and concept.

  - name: wardcast_int_variable_inputs
    description: One row per computed variable and direct input.

  - name: wardcast_int_variable_sources
    description: One row per variable and transitive input, including the variable itself.

  - name: wardcast_int_variable_roles
    description: One row per variable, with its integer id and what reads it.

  - name: wardcast_int_study_variables
    description: One row per study and variable that its features use.

  - name: wardcast_int_conversions
    description: One row per measured variable and accepted source unit.

  - name: wardcast_int_unit_names
    description: One row per spelling or concept of a unit.

  - name: wardcast_int_definitions
    description: One row per variable and dictionary field that defines its features.

  - name: wardcast_int_settings_errors
    description: One row per settings error that is detected against the dictionary. Any row stops the build.
