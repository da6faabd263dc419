-- The hashes of (person, variable, time) that occur in more than one row. They are rare, so one scan of the key columns
-- finds them. A hash collision is harmless: wardcast_int_measurement_versions compares the full keys.
with concepts as (select distinct concept_id, variable_id from {{ ref('wardcast_int_measurement_units') }}),

keys as (
    select
        records.person_id,
        {{ wardcast.hash_measurement_key('records.person_id', 'concepts.variable_id', 'records.occurred_at') }} as key
    from {{ ref('wardcast_int_clinical_records') }} as records
    inner join concepts on records.concept_id = concepts.concept_id
    where records.source_table in ('measurement', 'observation')
        and records.person_id in (select patients.person_id from {{ ref('wardcast_int_patients') }} as patients)
),

repeated as (
    {{ wardcast.select_duplicates('keys', 'key') }}
)

-- A join on `person_id` lets the engine skip the other persons' rows when it scans the source.
select distinct person_id, key from repeated
