-- The ratings that each study supplies, one row per case and rater.
-- depends_on: {{ ref('wardcast_int_file_manifest') }}
{{ config(post_hook="{{ wardcast.validate_source_rows(this) }}") }}

{{ wardcast.select_literal_rows([], {
    'study': 'string', 'ratings': 'string', 'key': 'bigint', 'rater': 'string', 'rating': 'string', 'number': 'double',
    'parse_error': 'string', 'parse_error_file': 'string',
}) }}
{% for study in wardcast.get_studies() %}
{% for name, ratings in study.agreement.items() if not ratings.study %}
{% set partitions = wardcast.get_supplied_partitions(ratings) %}
{% for column in ratings.columns or [none] %}
union all
select
    {{ wardcast.quote_literal(study.study) }} as study,
    {{ wardcast.quote_literal(name) }} as ratings,
    key,
    {{ wardcast.quote_literal(column) if column else 'rater' }} as rater,
    rating,
    number,
    parse_error,
    parse_error_file
from (
    {{ wardcast.select_typed_rows(partitions, wardcast.get_rating_columns(ratings, column)) }}
) as supplied
{% endfor %}
{% endfor %}
{% endfor %}
