-- How many timestamps fall on each minute of the day, for each column, concept and record type.
{% for table, names in wardcast.get_timestamp_names().items() %}
{% set has_concepts = names | length > 1 %}
{% for name in names %}
select
    '{{ table }}' as source_table,
    '{{ name }}' as timestamp_name,
    {{ 'coalesce(concept_id, 0)' if has_concepts else 'cast(0 as bigint)' }} as concept_id,
    {{ 'coalesce(type_concept_id, 0)' if has_concepts else 'cast(0 as bigint)' }} as type_concept_id,
    {{ name }}_minute as minute,
    count(*) as row_count,
    -- One bit per day of a 61-day cycle: a lower bound on distinct days that needs no second aggregation.
    bit_or(cast(1 as bigint) << cast(abs({{ wardcast.get_day_index(name ~ '_at') }}) % 61 as integer)) as day_bits
from {{ wardcast.ref_staging_model(table) }}
where {{ name }}_precision = 'time'
group by all
{{ 'union all' if not loop.last }}
{% endfor %}
{{ 'union all' if not loop.last }}
{% endfor %}
