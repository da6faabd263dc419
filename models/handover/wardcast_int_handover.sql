-- The tables that a Spark build exports for DuckDB, one row per table.
{{ config(post_hook="{{ wardcast.write_handover(this) }}") }}

{% set fingerprint = wardcast.get_handover_fingerprint() %}
{% for name in wardcast.get_handover_tables() %}
select
    '{{ name }}' as name,
    {{ wardcast.quote_literal(ref('wardcast_' ~ name) | string) }} as relation,
    count(*) as row_count,
    '{{ fingerprint }}' as fingerprint
from {{ ref('wardcast_' ~ name) }}
{{ 'union all' if not loop.last }}
{% endfor %}
-- This dependency runs the tests of `features` before the tables that it is built from are exported.
-- depends_on: {{ ref('wardcast_features') }}
