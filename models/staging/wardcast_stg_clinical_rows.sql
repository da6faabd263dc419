-- The union of the six clinical tables, so that each downstream rule is written once.
{{ config(materialized='wardcast_view') }}

{% for table in wardcast.get_clinical_tables() %}
{% if not loop.first %}
union all
{% endif %}
select
    '{{ table }}' as source_table,
    -- Row ids only break ties, and engines differ on where a null sorts.
    coalesce(row_id, 9223372036854775807) as row_id,
    person_id,
    visit_occurrence_id,
    concept_id,
    type_concept_id,
    source_name,
    {{ wardcast.list_timestamp_columns('occurred') }},
    {{ wardcast.list_timestamp_columns('recorded') }},
    {% if table in wardcast.get_value_tables() %}
    cast(null as bigint) as status_concept_id,
    coalesce(value, source_bound) as value,
    coalesce(
        case operator_concept_id
            when 4171756 then '<' when 4171754 then '<=' when 4172704 then '>' when 4171755 then '>='
        end,
        value_operator,
        case when source_bound is not null then source_bound_operator end
    ) as bound_operator,
    {{ 'coalesce(value_string, value_text)' if table == 'observation' else 'value_text' }} as value_text,
    value_concept_id,
    coalesce(unit_concept_id, 0) as unit_concept_id,
    coalesce(unit_text, '') as unit_text,
    {% else %}
    status_concept_id,
    cast(null as double) as value,
    cast(null as string) as bound_operator,
    cast(null as string) as value_text,
    cast(null as bigint) as value_concept_id,
    0 as unit_concept_id,
    '' as unit_text,
    {% endif %}
    parse_error
from {{ wardcast.ref_staging_model(table) }}
{% endfor %}
