-- Labels from user-defined outcome models.
{{ wardcast.select_literal_rows([], {
    'study': 'string', 'episode_id': 'string', 'label': 'double', 'label_known_at': 'timestamp',
}) }}
{% set absent_model = wardcast.get_absent_outcome_model() %}
{% for study in wardcast.get_studies_and_grid_points()
    if study.outcome.kind == 'model' and study.outcome.model != absent_model %}
union all
select
    {{ wardcast.quote_literal(study.study) }} as study,
    episode_id,
    cast(label as double) as label,
    cast(label_known_at as timestamp) as label_known_at
from {{ ref(study.outcome.model) }}
where study = {{ wardcast.quote_literal(study.get('grid_point_of', study.study)) }}
{% endfor %}
