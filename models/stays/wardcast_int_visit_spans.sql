-- Visits and their details as the source records them. A start lies in [`started_at`, `start_known_at`), and an end in
-- [`ended_at`, `end_known_at`). The two bounds are equal when the time of day is known.
with spans as (
    {% for table in ['visit_occurrence', 'visit_detail'] %}
    {% set is_detail = table == 'visit_detail' %}
    select
        '{{ table }}' as source_table,
        {{ wardcast.quote_literal(is_detail) }} as is_detail,
        coalesce(row_id, 9223372036854775807) as row_id,
        {{ 'visit_occurrence_id' if is_detail else 'row_id' }} as visit_occurrence_id,
        person_id,
        concept_id,
        type_concept_id,
        care_site_id,
        {{ 'null' if is_detail else 'admitted_from_concept_id' }} as admitted_from_concept_id,
        discharged_to_concept_id,
        {{ wardcast.has_role('discharged_to_concept_id', 'died') }} as has_death_code,
        {{ wardcast.list_timestamp_columns('started') }},
        {{ wardcast.list_timestamp_columns('ended') }}
    from {{ wardcast.ref_staging_model(table) }}
    {{ 'union all' if not loop.last }}
    {% endfor %}
),

intervals as (
    {{ wardcast.resolve_intervals('spans', ['started', 'ended']) }}
)

{% set order = wardcast.order_nulls_last(
    'person_id, started_at, ended_at, concept_id, care_site_id, visit_occurrence_id'
) %}
select
    is_detail,
    row_id,
    visit_occurrence_id,
    person_id,
    row_number() over (partition by person_id order by is_detail asc, row_id asc, {{ order }}) as span_index,
    concept_id,
    care_site_id,
    started_at,
    started_by as start_known_at,
    case when ended_by > started_at then greatest(ended_at, started_at) else ended_at end as ended_at,
    ended_by as end_known_at,
    ended_minute = 0 and not ended_is_date_only as ends_at_midnight,
    started_is_before_birth as is_before_birth,
    {{ wardcast.has_role('type_concept_id', 'still_a_patient') }}
    or {{ wardcast.has_role('discharged_to_concept_id', 'still_a_patient') }} as is_marked_open,
    {{ wardcast.has_role('concept_id', 'admission') }} as has_admission_concept,
    {{ wardcast.has_role('concept_id', 'emergency') }}
    or {{ wardcast.has_role('concept_id', 'short_stay') }} as has_short_stay_concept,
    {{ wardcast.has_role('concept_id', 'icu') }} as has_icu_concept,
    {{ wardcast.has_role('concept_id', 'emergency') }}
    or {{ wardcast.has_role('admitted_from_concept_id', 'emergency') }} as is_emergency,
    not is_detail and coalesce(discharged_to_concept_id != 0, false) as has_discharge_code,
    -- A visit with no discharge code inherits a death code from its details. Some exports copy the code to every
    -- detail.
    not is_detail and if(
        discharged_to_concept_id != 0,
        has_death_code,
        bool_or(has_death_code) over (partition by person_id, visit_occurrence_id)
    ) as ends_in_death,
    case
        when person_id is null or (visit_occurrence_id is null and not is_detail) then 'no_id'
        when not is_detail and row_number() over (partition by is_detail, row_id order by {{ order }}) > 1 then 'copy'
        when started_at is null then 'no_time'
    end as rejection_reason
from intervals
