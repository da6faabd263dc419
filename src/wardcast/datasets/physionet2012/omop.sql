-- Builds the OMOP tables from `records`, `entries` and `outcomes`. Invalid values are retained for the build to audit.
create table stays as
with stay_times as (
    select
        records.*,
        cast(records.record_id as bigint) as person_id,
        person_id + 1000000 as visit_occurrence_id,
        -- The source has no dates. A multiplicative hash spreads the admissions over two years.
        timestamp '2010-01-01' + to_minutes(person_id * 2654435761 % 1051199) as started_at,
        -- Survival is the number of days to death. A hospital death ends the stay, even if Length_of_stay is greater.
        outcomes.died = 1 and outcomes.survival_days between 0 and outcomes.stay_days - 1 as ends_at_survival,
        if(ends_at_survival, outcomes.survival_days, outcomes.stay_days) as duration_days,
        -- Every stay is longer than its 48 recorded hours, regardless of its length in whole days.
        if(duration_days >= 0, started_at + to_hours(greatest(24 * duration_days, 49)), null) as ended_at,
        ended_at is not null and outcomes.died = 1 as ends_in_death,
        if(outcomes.survival_days >= 0, cast(started_at as date) + outcomes.survival_days, null) as survived_until,
        nullif(greatest(outcomes.saps_i, -1), -1) as saps_i,
        nullif(greatest(outcomes.sofa, -1), -1) as sofa,
        outcomes.record_id is not null as has_outcome
    from records
    left join outcomes on records.record_id = outcomes.record_id
)

select
    *,
    -- A survivor's death on or before the day of discharge would be read as a death in hospital.
    case
        when ends_in_death then cast(ended_at as date)
        when survived_until > cast(ended_at as date) then survived_until
    end as died_on
from stay_times;

create table care_site as
select * from (
    values (1, 'Coronary care unit'), (2, 'Cardiac surgery recovery unit'), (3, 'Medical ICU'), (4, 'Surgical ICU')
) as units (care_site_id, care_site_name);

create table person as
with birth_dates as (
    select
        *,
        -- 100 days past the birthday, so that the age is the same throughout the 48 hours.
        cast(started_at - to_years(cast(floor(age) as integer)) as date) - 100 as born_on
    from stays
)

select
    person_id,
    case gender when 0 then 8532 when 1 then 8507 else 0 end as gender_concept_id, -- female; male
    year(born_on) as year_of_birth,
    month(born_on) as month_of_birth,
    day(born_on) as day_of_birth,
    cast(born_on as timestamp) as birth_datetime,
    0 as race_concept_id,
    0 as ethnicity_concept_id,
    cast(person_id as text) as person_source_value
from birth_dates
order by person_id;

create table visit_occurrence as
select
    visit_occurrence_id,
    person_id,
    9201 as visit_concept_id, -- inpatient
    cast(started_at as date) as visit_start_date,
    started_at as visit_start_datetime,
    cast(ended_at as date) as visit_end_date,
    ended_at as visit_end_datetime,
    32817 as visit_type_concept_id, -- EHR
    case when ends_in_death then 4216643 when ended_at is not null then 0 end as discharged_to_concept_id -- died
from stays
order by person_id;

-- The source has no ICU discharge time, so the ICU stay ends with the hospital stay.
create table visit_detail as
select
    person_id + 2000000 as visit_detail_id,
    person_id,
    32037 as visit_detail_concept_id, -- intensive care
    cast(started_at as date) as visit_detail_start_date,
    started_at as visit_detail_start_datetime,
    cast(ended_at as date) as visit_detail_end_date,
    ended_at as visit_detail_end_datetime,
    32817 as visit_detail_type_concept_id,
    icu_type as care_site_id,
    visit_occurrence_id
from stays
order by person_id;

create table death as
select
    person_id,
    died_on as death_date,
    if(ends_in_death, ended_at, null) as death_datetime,
    32817 as death_type_concept_id
from stays
where died_on is not null
order by person_id;

-- Of values charted in the same minute, the lowest gets the lowest id, whatever the order of the lines.
create table charted_values as
select
    row_number() over (
        partition by parameters.omop_table
        order by stays.person_id, entries.minutes, entries.parameter, entries.value
    ) as row_id,
    stays.person_id,
    stays.visit_occurrence_id,
    stays.started_at + to_minutes(entries.minutes) as charted_at,
    entries.value,
    parameters.*
from entries
inner join stays on entries.name = stays.name
inner join parameters on entries.parameter = parameters.parameter
where entries.rejection_reason is null and parameters.concept_id is not null;

create table measurement as
select
    row_id as measurement_id,
    person_id,
    cast(concept_id as integer) as measurement_concept_id,
    cast(charted_at as date) as measurement_date,
    charted_at as measurement_datetime,
    cast(type_concept_id as integer) as measurement_type_concept_id,
    value as value_as_number,
    cast(unit_concept_id as integer) as unit_concept_id,
    visit_occurrence_id,
    parameter as measurement_source_value,
    unit as unit_source_value
from charted_values
where omop_table = 'measurement'
order by row_id;

create table procedure_occurrence as
select
    row_id as procedure_occurrence_id,
    person_id,
    cast(concept_id as integer) as procedure_concept_id,
    cast(charted_at as date) as procedure_date,
    charted_at as procedure_datetime,
    cast(type_concept_id as integer) as procedure_type_concept_id,
    visit_occurrence_id,
    parameter as procedure_source_value
from charted_values
where omop_table = 'procedure_occurrence'
order by row_id;

create table severity_scores as
select
    visit_occurrence_id,
    saps_i,
    sofa
from stays
order by person_id;

-- Counts the record files and lines by disposition, with the location of the first occurrence.
create table import_ledger as
with dispositions as (
    select
        'record files' as source,
        if(has_outcome, 'written', 'written as an open stay, no outcome line') as disposition,
        name,
        null as line
    from stays
    union all
    select
        'record lines',
        coalesce('left out, ' || entries.rejection_reason, 'written to ' || parameters.omop_table),
        entries.name,
        entries.line
    from entries
    left join parameters on entries.parameter = parameters.parameter
    union all
    select
        'outcome lines',
        case
            when stays.record_id is null then 'left out, no record file'
            when stays.ended_at is null then 'written as an open stay, length unknown'
            when stays.ends_at_survival then 'written with its end from Survival, which is less than Length_of_stay'
            when stays.died_on is null and outcomes.survival_days != -1
                then 'written without its date of death, which is not after discharge'
            else 'written'
        end,
        outcomes.name,
        outcomes.line
    from outcomes
    left join stays on outcomes.record_id = stays.record_id
)

select
    source,
    disposition,
    count(*) as row_count,
    min_by(concat_ws(':', name, line), (name, line)) as first_at
from dispositions
group by source, disposition
order by source desc, row_count desc, disposition asc;
