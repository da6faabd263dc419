-- The windows of each study's design analyses. `source` is the study or grid point that has the window's rows.
{% set rows = [] %}
{% for study in wardcast.get_studies() if study.get('design') %}
{% for grid_point in [study] + wardcast.list_grid_points(study) %}
{% do rows.append({
    'study': study.study, 'source': grid_point.study, 'is_in_grid': not loop.first,
    'window_before_hours': grid_point.window_before_hours, 'window_after_hours': grid_point.window_after_hours,
    'reveals_outcome': wardcast.is_outcome_revealed(grid_point),
}) %}
{% endfor %}
{% endfor %}

with windows as (
    {{ wardcast.select_literal_rows(rows, {
        'study': 'string', 'source': 'string', 'is_in_grid': 'boolean',
        'window_before_hours': 'double', 'window_after_hours': 'double', 'reveals_outcome': 'boolean',
    }) }}
)

select windows.*, validated.design, {{ wardcast.select_output_settings() }}
from windows
inner join {{ ref('wardcast_int_validated_settings') }} as validated on windows.study = validated.study
