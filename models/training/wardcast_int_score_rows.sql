-- The rows of each existing score that a study is to be compared with.
-- depends_on: {{ ref('wardcast_int_file_manifest') }}
{{ config(post_hook="{{ wardcast.validate_source_rows(this) }}") }}

{{ wardcast.select_literal_rows([], {
    'study': 'string', 'score': 'string', 'declared_kind': 'string', 'key_name': 'string', 'key': 'bigint',
    'value': 'double', 'parse_error': 'string', 'parse_error_file': 'string',
}) }}
{% for study in wardcast.get_studies() %}
{% for name, score in study.scores.items() %}
union all
select
    {{ wardcast.quote_literal(study.study) }} as study,
    {{ wardcast.quote_literal(name) }} as score,
    {{ wardcast.quote_literal(score.kind) }} as declared_kind,
    '{{ score.by }}' as key_name,
    key,
    case
        when isfinite(value) {% for code in score.missing_codes %}and value != {{ code }} {% endfor %}then value
    end as value,
    parse_error,
    parse_error_file
from (
    {{ wardcast.select_typed_rows(wardcast.get_supplied_partitions(score), wardcast.get_score_columns(score)) }}
) as supplied
{% endfor %}
{% endfor %}
