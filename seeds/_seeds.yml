version: 2

seeds:
  - name: wardcast_seed_variables
    description: >
      The built-in dictionary, with one row per variable. `variables` combines it with the site's custom entries.
    config:
      column_types: {missing_codes: string, inputs: string, min_plausible: double, max_plausible: double}
    columns:
      - name: is_replaceable
        description: >
          Whether a custom entry of this name that sets `group` replaces the built-in one. It must be true for every new
          variable, because sites and stored models may already have a custom variable of that name.
  - name: wardcast_seed_variable_concepts
    description: The OMOP concepts of each variable, one row per variable and concept.
    config:
      column_types: {concept_id: bigint}
    columns:
      - name: source
        description: &source >
          The public project in whose mapping, export or vocabulary the concept id was seen. `unattributed` means that
          it was seen in a public file whose project is not recorded. `unverified` means that no public file is known
          to confirm it.
  - name: wardcast_seed_coded_values
    description: The numeric value of each coded result. A row has either `value_concept_id` or a lower-case `spelling`.
    config:
      column_types: {value_concept_id: bigint, spelling: string, value: double}
    columns:
      - name: source
        description: *source
  - name: wardcast_seed_units
    description: >
      The concepts and spellings of each unit, as lists separated by `|`. Spellings are lower case, with no spaces and
      `u` for the micro sign. The unit `none` lists those that mean "no unit" or "no information".
    config:
      column_types: {concept_ids: string}
    columns:
      - name: source
        description: The source of each id in `concept_ids`, in the same order.
  - name: wardcast_seed_conversions
    description: >
      The other source units that a variable accepts: value = (source - subtract) * multiply_by / divide_by.
    # The conversions of cell counts from g/L are for G/L (giga per litre), since spellings ignore case.
    config:
      column_types: {subtract: double, multiply_by: double, divide_by: double, is_assumable: boolean}
    columns:
      - name: is_assumable
        description: False for a rare unit, which is never assumed for a value that has no unit.
  - name: wardcast_seed_concept_roles
    description: The concepts that mark an admission, an ICU, a death, a billing record and so on.
    config:
      column_types: {concept_id: bigint}
    columns:
      - name: source
        description: *source
  - name: wardcast_seed_groups
    description: The name of each sex, race and ethnicity concept. A detailed race takes the name of its broad group.
    config:
      column_types: {concept_id: bigint}
  - name: wardcast_seed_saps2_points
    description: The points of each SAPS II item, for values under `below`. The top band has no limit.
    config:
      column_types: {below: double}
  - name: wardcast_seed_reasons
    description: >
      Each reason for excluding an episode, a label or a source row, in order, with a plain-language description.
  - name: wardcast_seed_aggregates
    description: One row per value of `features.aggregate`, with how training and drift treat it.
    columns:
      - name: aggregate
        description: The aggregate's name or, if `is_level`, the prefix of its names.
      - name: is_level
        description: Whether the feature indicates one level of a categorical variable.
      - name: is_zero_when_absent
        description: Whether an episode with no row has the value 0. Otherwise its value is missing.
      - name: is_timing
        description: Whether the feature says when or how often a variable was recorded. Shortcut checks use this.
  - name: wardcast_seed_warnings
    description: The text of each warning. The models `wardcast_int_*_warnings` select a row by `message_id`.
    columns:
      - name: template
        description: The message, in which `{0}`, `{1}` and `{2}` stand for the arguments that the model supplies.
