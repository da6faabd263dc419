-- Parses `files` (file_type, name, text). Every line except blanks and headers becomes a row of `outcomes` or `entries`.
create macro split_fields(line) as list_transform(string_split(line, ','), lambda field: trim(field, E' \t"'));

-- Stricter than a cast, which would accept 1_000 and nan, and round 2.5 to an integer.
create macro parse_number(text) as
case when regexp_full_match(text, '[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?') then try_cast(text as double) end;

create macro parse_integer(text) as
case when regexp_full_match(text, '-?\d{1,6}(\.0*)?') then cast(text as integer) end;

create table lines as
with split_files as (
    select
        file_type,
        name,
        regexp_split_to_array(text, '\r\n?|\n') as line_texts
    from files
),

numbered_lines as (
    select
        file_type,
        name,
        generate_subscripts(line_texts, 1) as line,
        unnest(line_texts) as text
    from split_files
)

select
    file_type,
    name,
    line,
    split_fields(text) as fields
from numbered_lines
where not regexp_full_match(text, '[\s,"]*');

create table headers as
select
    files.name,
    min(lines.line) as line,
    lower(array_to_string(min_by(lines.fields, lines.line), ',')) as header,
    if(
        any_value(files.file_type) = 'record',
        'Time,Parameter,Value',
        'RecordID,SAPS-I,SOFA,Length_of_stay,Survival,In-hospital_death'
    ) as expected
from files
left join lines on files.name = lines.name
group by files.name;

create view data_lines as
select lines.* from lines
anti join headers on lines.name = headers.name and lines.line = headers.line;

-- The challenge writes -1 for a value that is not known.
create table outcomes as
select
    name,
    line,
    parse_integer(fields[1]) as record_id,
    parse_integer(fields[2]) as saps_i,
    parse_integer(fields[3]) as sofa,
    parse_integer(fields[4]) as stay_days,
    parse_integer(fields[5]) as survival_days,
    parse_integer(fields[6]) as died,
    coalesce(
        len(fields) = 6 and record_id > 0 and died in (0, 1) and saps_i + sofa + stay_days + survival_days is not null,
        false
    ) as is_valid
from data_lines
where file_type = 'outcomes';

create table entries as
with parsed as (
    select
        name,
        line,
        len(fields) = 3 as has_three_fields,
        regexp_extract(fields[1], '^(\d{1,2}):([0-5]\d)(:00)?$', ['hours', 'minutes']) as elapsed_time,
        lower(fields[2]) as parameter_name,
        parse_number(fields[3]) as value
    from data_lines
    where file_type = 'record'
)

select
    parsed.name,
    parsed.line,
    parameters.parameter,
    try_cast(parsed.elapsed_time.hours as integer) * 60 + try_cast(parsed.elapsed_time.minutes as integer) as minutes,
    parsed.value,
    case
        when not parsed.has_three_fields then 'not three fields'
        when parameters.parameter is null then 'unknown parameter'
        when minutes is null then 'unreadable time'
        when minutes > 48 * 60 then 'after the 48 hours'
        when parsed.value is null then 'unreadable value'
        when parameters.parameter = 'MechVent' and parsed.value != 1 then 'not ventilated'
        when parameters.parameter = 'Age' and parsed.value not between 0 and 125 then 'unknown age'
        when parameters.parameter = 'Gender' and parsed.value not in (0, 1) then 'unknown sex'
        when parameters.parameter = 'ICUType' and parsed.value not in (1, 2, 3, 4) then 'unknown ICU type'
    end as rejection_reason
from parsed
left join parameters on parsed.parameter_name = lower(parameters.parameter);

create table records as
with descriptors as (
    select * from entries
    where rejection_reason is null and parameter in ('RecordID', 'Age', 'Gender', 'ICUType')
)

select
    files.name,
    parse_integer(cast(max(descriptors.value) filter (where descriptors.parameter = 'RecordID') as text)) as record_id,
    max(descriptors.value) filter (where descriptors.parameter = 'Age') as age,
    max(descriptors.value) filter (where descriptors.parameter = 'Gender') as gender,
    cast(max(descriptors.value) filter (where descriptors.parameter = 'ICUType') as integer) as icu_type,
    count(distinct descriptors.parameter || descriptors.value)
    > count(distinct descriptors.parameter) as is_contradictory
from files
left join descriptors on files.name = descriptors.name
where files.file_type = 'record'
group by files.name;

-- Errors that would change the cohort or its labels. The first one aborts the import.
create view validation_error as
select
    description || ' Use the files as PhysioNet publishes them.' as message
from (
    select 1 as priority, format('{} does not start with the header {}.', name, expected) as description
    from headers
    where header is distinct from lower(expected)
    union all
    select 2, format('{}, line {}, is not six whole numbers that end in 0 or 1.', name, line)
    from outcomes
    where not is_valid
    union all
    select 3, format('{} has no readable RecordID line.', name)
    from records
    where record_id is null or record_id <= 0
    union all
    select 4, format('{} has two values of RecordID, Age, Gender or ICUType.', name)
    from records
    where is_contradictory
    union all
    select 5, format('{} and {} have the same RecordID.', min(name), max(name))
    from records
    group by record_id
    having count(*) > 1
    union all
    select 6, format('{}, line {}, repeats a RecordID.', name, line)
    from outcomes
    qualify row_number() over (partition by record_id order by name, line) > 1
)
order by priority, description
limit 1;
