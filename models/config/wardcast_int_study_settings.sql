-- One row of settings per study or window grid point, so that one set of models serves them all. `settings` has the
-- keys that SQL reads. wardcast_int_validated_settings adds the keys of `python_settings` to it.
{% set rows = [] %}
{% for study in wardcast.get_studies_and_grid_points() %}
{% set outcome = study.outcome %}
{% do rows.append({
    'study': study.study,
    'is_grid_point': 'grid_point_of' in study,
    'key_path': study.key_path,
    'settings': tojson(wardcast.get_sql_settings(study), sort_keys=true),
    'python_settings': none if 'grid_point_of' in study else wardcast.dump_python_settings(study),
    'architecture': study.architecture,
    'anchor': study.anchor.kind,
    'anchor_in_words': wardcast.format_label(study.anchor, 'anchor'),
    'cohort_id': study.anchor.get('cohort'),
    'window_before_hours': study.window_before_hours,
    'window_after_hours': study.window_after_hours,
    'outcome': outcome.kind,
    'outcome_in_words': wardcast.format_label(outcome, 'outcome'),
    'outcome_setting': wardcast.get_outcome_setting(study),
    'outcome_days': outcome[outcome.kind] if outcome.kind in wardcast.get_day_outcomes() else none,
    'within_hours': outcome.get('within_hours'),
    'gap_hours': outcome.get('gap_hours', 0),
    'min_age': study.eligibility.min_age,
    'max_age': study.eligibility.max_age,
    'lookback_days': study.eligibility.lookback_days,
    'from_at': wardcast.parse_time_setting(study.eligibility['from']),
    'before_at': wardcast.parse_time_setting(study.eligibility.before),
    'cohort_timing': 'discharge_codes' if study.eligibility.coded_in_stay
        else 'cohort_table' if study.anchor.kind == 'cohort' else 'bedside',
    'holdout_share': study.holdout.share if study.holdout else 0,
    'is_unlocked': study.holdout.unlock if study.holdout else false,
    'checks_shortcuts': study.get('shortcut_checks', false),
    'intended_use': study.intended_use,
    'action': study.action,
}) %}
{% endfor %}

{{ wardcast.select_literal_rows(rows, {
    'study': 'string', 'is_grid_point': 'boolean', 'key_path': 'string',
    'settings': 'string', 'python_settings': 'string', 'architecture': 'string',
    'anchor': 'string', 'anchor_in_words': 'string', 'cohort_id': 'bigint',
    'window_before_hours': 'double', 'window_after_hours': 'double',
    'outcome': 'string', 'outcome_in_words': 'string', 'outcome_setting': 'string',
    'outcome_days': 'double', 'within_hours': 'double', 'gap_hours': 'double',
    'min_age': 'double', 'max_age': 'double', 'lookback_days': 'double',
    'from_at': 'timestamp', 'before_at': 'timestamp',
    'cohort_timing': 'string', 'holdout_share': 'double', 'is_unlocked': 'boolean', 'checks_shortcuts': 'boolean',
    'intended_use': 'string', 'action': 'string',
}) }}
