-- The recording conventions that wardcast inferred from the source, each with the setting that overrides it.
{{ config(alias='inferences', schema=none, docs={'show': true}) }}

{% set explicit_settings = [] %}
{% for name in [
    'data_ends_at', 'deaths_start_at', 'deaths_end_at', 'death_records',
    'open_stays_end_at', 'drug_records', 'procedure_dates'
] if wardcast.get_site_setting(name) is not none %}
{% do explicit_settings.append(name) %}
{% endfor %}
{% for table, times in wardcast.get_site_setting('time_padding').items() if times is not none %}
{% do explicit_settings.append('time_padding.' ~ table) %}
{% endfor %}

with follow_up as (select * from {{ ref('wardcast_int_follow_up') }}),

inferences as (
    select
        'time_padding' as inference,
        source_table,
        concat_ws(
            ', ',
            case timestamp_name
                when 'started' then 'start' when 'ended' then 'end' when 'recorded' then 'available_datetime'
                else 'time'
            end,
            'concept ' || nullif(concept_id, 0),
            'type ' || nullif(type_concept_id, 0)
        ) as subject,
        lpad(cast(cast(floor(minute / 60) as integer) as string), 2, '0')
        || ':' || lpad(cast(minute % 60 as string), 2, '0') as value,
        row_count,
        'time_padding.' || source_table as setting
    from {{ ref('wardcast_stg_time_padding') }}

    union all
    select
        'open_stays_end' as inference,
        if(is_detail, 'visit_detail', 'visit_occurrence') as source_table,
        'end' as subject,
        cast(ended_at as string) as value,
        visit_count as row_count,
        'open_stays_end_at' as setting
    from {{ ref('wardcast_int_open_stay_ends') }}

    {% for inference, table, subject, column, setting in [
        ('follow_up_end', 'visit_occurrence', 'admissions', 'admissions_end_at', 'data_ends_at'),
        ('follow_up_end', 'visit_occurrence', 'stays', 'stays_end_at', 'data_ends_at'),
        ('follow_up_end', 'visit_occurrence', 'visits', 'visits_end_at', 'data_ends_at'),
        ('follow_up_end', 'death', 'hospital deaths', 'hospital_deaths_end_at', 'deaths_end_at'),
        ('follow_up_end', 'death', 'all deaths', 'deaths_end_at', 'deaths_end_at'),
        ('deaths_stop_early', 'death', 'hospital deaths', 'inferred_hospital_deaths_end_at', 'deaths_end_at'),
        ('deaths_stop_early', 'death', 'all deaths', 'inferred_deaths_end_at', 'deaths_end_at'),
        ('deaths_start_late', 'death', 'all deaths', 'deaths_start_at', 'deaths_start_at'),
        ('death_records', 'death', 'all deaths', 'death_records', 'death_records'),
    ] %}
    union all
    select
        '{{ inference }}' as inference,
        '{{ table }}' as source_table,
        '{{ subject }}' as subject,
        cast({{ column }} as string) as value,
        null as row_count,
        '{{ setting }}' as setting
    from follow_up
    where {{ column }} is not null
    {% endfor %}

    union all
    select
        'drug_type' as inference,
        'drug_exposure' as source_table,
        concat('type ', type_concept_id) as subject,
        case when not is_used then 'not_used' when is_order then 'used_as_order' else 'used' end as value,
        row_count,
        'drug_records' as setting
    from {{ ref('wardcast_int_drug_types') }}

    union all
    select
        'procedure_dates' as inference,
        'procedure_occurrence' as source_table,
        'events with only a date' as subject,
        procedure_dates as value,
        row_count,
        'procedure_dates' as setting
    from {{ ref('wardcast_int_procedure_dates') }}
    where row_count > 0

    union all
    select distinct
        'any_specimen' as inference,
        'measurement' as source_table,
        concat(variable, ' from concept ', concept_id) as subject,
        if(is_other_specimen, 'not_used', 'used') as value,
        cast(null as bigint) as row_count,
        concat('dictionary.', variable, if(is_other_specimen, '.concepts', '.remove_concepts')) as setting
    from {{ ref('wardcast_int_source_units') }}
    where is_any_specimen
)

select
    *,
    setting in ('{{ explicit_settings | join("', '") }}') as is_set,
    {{ wardcast.select_is_synthetic() }}
from inferences
order by inference, source_table, subject, value
