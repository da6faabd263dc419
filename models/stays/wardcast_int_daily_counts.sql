-- Daily counts of admissions, discharges, visits and deaths. Empty if dates are shifted, because calendar days are then
-- not comparable between persons.
with source_extract as (select * from {{ ref('wardcast_int_extract') }}),

stays as (select * from {{ ref('wardcast_int_stays') }}),

visits as (
    select * from {{ ref('wardcast_int_visits') }}
    where rejection_reason is null and not is_detail
),

deaths as (select * from {{ ref('wardcast_int_deaths') }}),

records as (
    {% for series, cte, column, condition in [
        ('admissions', 'stays', 'admission_known_at', 'true'),
        ('stays', 'stays', 'admission_known_at', 'true'),
        ('stays', 'stays', 'end_known_at', 'true'),
        ('visits', 'visits', 'start_known_at', 'true'),
        ('visits', 'visits', 'end_known_at', 'true'),
        ('discharges', 'stays', 'end_known_at', 'true'),
        ('hospital_deaths', 'deaths', 'died_by', 'stay_id is not null'),
        ('later_deaths', 'deaths', 'died_by', 'stay_id is null and not has_discharge_code'),
        ('death_table', 'deaths', 'died_by', 'is_in_death_table'),
    ] %}
    select '{{ series }}' as series, {{ column }} as recorded_at from {{ cte }}
    where {{ condition }}
    {{ 'union all' if not loop.last }}
    {% endfor %}
)

select
    records.series,
    {{ wardcast.get_day_index('records.recorded_at') }} as day_index,
    count(*) as record_count,
    min(records.recorded_at) as first_at,
    max(records.recorded_at) as last_at
from records
inner join source_extract on records.recorded_at <= source_extract.data_ends_at
where not source_extract.has_shifted_dates
group by all
