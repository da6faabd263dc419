-- One row per variable or care site that a study's settings reference, with the name of the setting.
{% set rows = [] %}
{% for study in wardcast.get_studies_and_grid_points() %}
{% for section in ['anchor', 'outcome'] if study[section].kind in ('event', 'value') %}
{% set section_settings = study[section] %}
{% do rows.append({
    'study': study.study, 'setting': section,
    'name': section_settings[section_settings.kind], 'kind': section_settings.kind,
    'over_limit': section_settings.get('over'), 'under_limit': section_settings.get('under'),
}) %}
{% endfor %}
{% for parent_settings, setting, kind in [
    (study.eligibility, 'requires', 'event'), (study.eligibility, 'excludes', 'event'),
    (study.eligibility, 'coded_in_stay', 'event'), (study.eligibility, 'care_sites', 'care_site'),
    (study, 'variables', 'any'), (study, 'add_variables', 'any'), (study, 'drop_variables', 'any'),
] %}
{% for name in (parent_settings[setting] or []) | unique(case_sensitive=true) %}
{% do rows.append({'study': study.study, 'setting': setting, 'name': name, 'kind': kind}) %}
{% endfor %}
{% endfor %}
{% endfor %}

{{ wardcast.select_literal_rows(rows, {
    'study': 'string', 'setting': 'string', 'name': 'string', 'kind': 'string',
    'over_limit': 'double', 'under_limit': 'double',
}) }}
