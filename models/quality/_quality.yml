version: 2

models:
  - name: wardcast_attrition
    description: >
      This table shows the cohort flow from all stays to each study's labelled episodes. It has one row per study and
      step that removes any.
    columns:
      - name: study
        description: '{{ doc("wardcast_study") }}'
      - name: step
        description: The number of the step, starting at 0.
      - name: reason
        description: >
          The reason for the step: `all_stays`, `no_anchor`, or a value of `exclusion` or `unlabelled_reason` in
          `episodes`.
      - name: meaning
        description: The reason in plain language.
      - name: removed
        description: The number of stays or episodes that this step removes.
      - name: remaining
        description: The number of stays or episodes that remain after this step.
      - name: is_scored
        description: Whether the removed episodes only lack a label, and so are still scored.
      - name: removed_people
        description: The number of distinct people with an episode that this step removes.
      - name: remaining_people
        description: The number of distinct people with an episode that remains after this step.
      - name: is_synthetic
        description: '{{ doc("wardcast_is_synthetic") }}'

  - name: wardcast_ledger
    description: >
      This table accounts for every source row. It has one row per source table and disposition. The test
      `ledger_adds_up` checks that the counts sum to the number of source rows.
    data_tests:
      - wardcast.holds:
          name: source_has_no_dirty_rows__see_ledger
          arguments:
            # The demo has implausible values by design.
            condition: >-
              disposition not in ('implausible', 'not_finite', 'ambiguous_unit', 'unreadable', 'no_id', 'no_time')
              or (is_synthetic and disposition = 'implausible')
          config: {severity: warn}
    columns:
      - name: source_table
        description: The name of the OMOP table.
      - name: disposition
        description: The reason that the rows were not used, or `used`.
      - name: meaning
        description: The disposition in plain language.
      - name: row_count
        description: The number of source rows.
      - name: is_synthetic
        description: '{{ doc("wardcast_is_synthetic") }}'

  - name: wardcast_variable_audit
    description: >
      This table summarises the source rows of each measured variable, across the whole extract. It has one row per
      variable.
    columns:
      - name: variable
        description: '{{ doc("wardcast_variable") }}'
      - name: unit
        description: The unit that the variable's values are converted to.
      - name: source_rows
        description: >
          The number of rows with one of the variable's concepts. The components of a summed score are counted under
          their own variables.
      - name: usable
        description: The number of rows that remain after cleaning.
      - name: converted
        description: The number of usable rows whose value was converted from another unit.
      - name: unit_assumed
        description: >
          The number of usable rows with no unit, for which the site's unit or the only plausible unit was assumed.
      - name: bounds
        description: The number of usable rows with a censored value, such as `<0.01`. The bound is used as the value.
      - name: implausible
        description: The number of rows rejected because the value is outside the plausible range.
      - name: missing_code
        description: The number of rows rejected because the value is a code for "not measured".
      - name: unknown_unit
        description: The number of rows rejected because their unit is not in the dictionary.
      - name: ambiguous_unit
        description: The number of rows rejected because they have no unit and several units are plausible.
      - name: copies
        description: The number of rows rejected as duplicates.
      - name: corrected
        description: The number of usable rows that a later result replaced.
      - name: date_only
        description: The number of usable rows with a date and no time of day.
      - name: result_time_recorded
        description: The number of usable rows with `available_datetime`.
      - name: result_time_assumed
        description: The number of usable rows without `available_datetime`.
      - name: assumed_delay_minutes
        description: The turnaround time that is assumed for rows without `available_datetime`.
      - name: median_delay_minutes
        description: The median time from measurement to result, where recorded.
      - name: p90_delay_minutes
        description: The 90th percentile of the time from measurement to result, where recorded.
      - name: is_synthetic
        description: '{{ doc("wardcast_is_synthetic") }}'

  - name: wardcast_variable_units
    description: >
      This table lists the source units of each variable. It has one row per variable, unit concept and unit text.
    data_tests:
      - wardcast.unique_grain:
          name: wardcast_variable_units_grain
          arguments: {columns: [variable, unit_concept_id, unit_text]}
      - wardcast.holds:
          name: every_unit_is_in_the_dictionary__see_variable_units
          arguments:
            condition: unknown_unit = 0
          config: {severity: warn}
    columns:
      - name: variable
        description: '{{ doc("wardcast_variable") }}'
      - name: unit_concept_id
        description: The source's unit concept, or 0.
      - name: unit_text
        description: The source's `unit_source_value`, or empty.
      - name: source_rows
        description: The number of source rows in this unit.
      - name: in_range
        description: The number of those rows that have a plausible value, including duplicates.
      - name: converted
        description: The number of `in_range` rows whose value was converted.
      - name: unknown_unit
        description: The number of rows rejected because the dictionary lacks this unit for the variable.
      - name: ambiguous_unit
        description: The number of rows rejected because they have no unit and several units are plausible.
      - name: read_as
        description: The dictionary's name for the unit. Null if it is unknown or not stated.
      - name: is_synthetic
        description: '{{ doc("wardcast_is_synthetic") }}'

  - name: wardcast_variable_coverage
    description: >
      This table shows how many of a study's included episodes have each variable in their window. It has one row per
      study and variable.
    columns:
      - name: study
        description: '{{ doc("wardcast_study") }}'
      - name: variable
        description: '{{ doc("wardcast_variable") }}'
      - name: episodes
        description: The number of included episodes.
      - name: measured
        description: The number of included episodes that have the variable.
      - name: coverage
        description: The fraction of included episodes that have the variable.
      - name: ci_low
        description: The lower bound of its 95% Wilson interval.
      - name: ci_high
        description: The upper bound of that interval.
      - name: people
        description: '{{ doc("wardcast_people") }}'
      - name: measured_people
        description: The number of distinct people with an episode that has the variable.
      - name: missing_people
        description: The number of distinct people with an episode that lacks it.
      - name: is_synthetic
        description: '{{ doc("wardcast_is_synthetic") }}'

  - name: wardcast_unmapped
    description: >
      This table lists the concepts, units and visit types that wardcast does not recognise, with the 500 most frequent
      of each, so that a site can map those first. It has one row per `kind` and `rank`.
    columns:
      - name: kind
        description: >
          The type of unmapped item: `concept`, `unit`, or `visit` for visits and details of a day or more that are
          classified as neither an admission nor an ICU stay.
      - name: rank
        description: The rank by `row_count` within the `kind`, where 1 is the most frequent.
      - name: source_table
        description: The OMOP table of a concept or visit.
      - name: variable
        description: For a unit, the variable whose rows have it.
      - name: concept_id
        description: The concept, or 0 where the source has none.
      - name: name
        description: The concept's name in the source's `concept` table or, if it has none, a source value.
      - name: row_count
        description: The number of source rows.
      - name: is_synthetic
        description: '{{ doc("wardcast_is_synthetic") }}'

  - name: wardcast_missingness
    description: >
      This table shows how often each variable is absent from the window. It has one row per study, variable and group
      of included episodes.
    data_tests:
      - wardcast.unique_grain:
          name: wardcast_missingness_grain
          arguments: {columns: [study, variable, attribute, level]}
    columns:
      - name: study
        description: '{{ doc("wardcast_study") }}'
      - name: variable
        description: '{{ doc("wardcast_variable") }}'
      - name: attribute
        description: >
          The attribute that defines the group: `everyone`, `outcome`, `site`, `year`, `sex`, `age_band`, `race` or
          `ethnicity`.
      - name: level
        description: The value of the attribute that identifies the group.
      - name: episodes
        description: The number of included episodes in the group.
      - name: missing
        description: The number of those episodes that lack the variable.
      - name: missing_share
        description: The fraction of those episodes that lack the variable.
      - name: ci_low
        description: The lower bound of its 95% Wilson interval.
      - name: ci_high
        description: The upper bound of that interval.
      - name: is_synthetic
        description: '{{ doc("wardcast_is_synthetic") }}'

  - name: wardcast_variable_flags
    description: >
      This table lists the variables whose recording starts or stops in some year, or whose values appear to mix two
      units. It has one row per study, variable, flag and year.
    data_tests:
      - wardcast.holds:
          name: no_variable_is_flagged__see_variable_flags
          arguments:
            condition: flag is null
          config: {severity: warn}
    columns:
      - name: study
        description: '{{ doc("wardcast_study") }}'
      - name: variable
        description: '{{ doc("wardcast_variable") }}'
      - name: flag
        description: "The type of finding: `appears`, `vanishes` or `mixed_units`."
      - name: year
        description: The first year of the change. Null for `mixed_units`.
      - name: detail
        description: A plain-language description of the finding.
      - name: is_synthetic
        description: '{{ doc("wardcast_is_synthetic") }}'

  - name: wardcast_quality_checks
    description: >
      This table has the results of the checks of OHDSI's Data Quality Dashboard that apply to the tables that wardcast
      reads. It has one row per check and source table.
    data_tests:
      - wardcast.unique_grain:
          name: wardcast_quality_checks_grain
          arguments: {columns: [check_name, source_table]}
      - wardcast.holds:
          name: source_passes_quality_checks__see_quality_checks
          arguments:
            # The demo has implausible values by design.
            condition: status != 'failed' or (is_synthetic and check_name = 'plausibleValueHigh')
          config: {severity: warn}
    columns:
      - name: check_name
        description: >
          The name of the check in the Dashboard. `recordedAfterDeath`, `dataEndsWithTheVisits`, `measurementsAreMapped`
          and `vitalSignsAreMapped` are specific to wardcast.
      - name: source_table
        description: The name of the OMOP table.
      - name: violations
        description: The number of rows that fail the check.
      - name: denominator
        description: The number of rows that the check applies to.
      - name: share
        description: The fraction of those rows that fail the check.
      - name: status
        description: >
          The status is `failed` if there is any violation, `not_applicable` if there are no rows to check, and
          otherwise `passed`.
      - name: is_synthetic
        description: '{{ doc("wardcast_is_synthetic") }}'

  - name: wardcast_inferences
    description: >
      This table lists what wardcast inferred about how the source records times, open stays, follow-up, drugs and
      specimens. It has one row per inference.
    columns:
      - name: inference
        description: >
          The type of inference: `time_padding`, `open_stays_end`, `follow_up_end`, `deaths_stop_early`,
          `deaths_start_late`, `death_records`, `drug_type`, `procedure_dates` or `any_specimen`.
      - name: source_table
        description: The name of the OMOP table.
      - name: subject
        description: The column, concept, record type or series of records that the inference applies to.
      - name: value
        description: The inferred value, as text. A timestamp is in UTC, and a time of day is in the site's time zone.
      - name: row_count
        description: The number of source rows that the inference applies to, where they are counted.
      - name: setting
        description: The site setting that overrides the inference.
      - name: is_set
        description: Whether that setting is set.
      - name: is_synthetic
        description: '{{ doc("wardcast_is_synthetic") }}'

  - name: wardcast_baseline_table
    description: >
      This table describes each study's included episodes by outcome. It has one row per study, characteristic, level
      and outcome.
    data_tests:
      - wardcast.unique_grain:
          name: wardcast_baseline_table_grain
          arguments: {columns: [study, characteristic, level, outcome]}
    columns:
      - name: study
        description: '{{ doc("wardcast_study") }}'
      - name: characteristic
        description: >
          The characteristic that is summarised: a grouping attribute, `age`, `saps2`, or the first value of a variable
          in the window.
      - name: level
        description: The group, for a categorical characteristic. It is null for a numeric one.
      - name: outcome
        description: "The outcome stratum: `all`, `event`, `no_event` or `unlabelled`."
      - name: episodes
        description: The number of included episodes in the outcome stratum.
      - name: n
        description: >
          The number of those episodes that are in the group or, for a numeric characteristic, that have a value.
      - name: share
        description: The ratio of `n` to `episodes`.
      - name: q1
        description: The lower quartile of a numeric characteristic, over one episode per person.
      - name: median
        description: The median of a numeric characteristic, over one episode per person.
      - name: q3
        description: The upper quartile of a numeric characteristic, over one episode per person.
      - name: people
        description: The number of distinct people among the `n` episodes.
      - name: is_synthetic
        description: '{{ doc("wardcast_is_synthetic") }}'

  - name: wardcast_int_measurement_counts
    description: One row per source table, measured variable and disposition of its rows.

  - name: wardcast_int_other_rows
    description: One row per clinical source row that belongs to no measured variable.

  - name: wardcast_int_recorded_variables
    description: One row per included episode and variable that it has in its window.

  - name: wardcast_int_episode_groups
    description: One row per study, included episode and attribute.

  - name: wardcast_int_mixed_units
    description: One row per variable whose values look like two units mixed.
