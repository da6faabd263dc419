-- Variables with a bimodal distribution whose two modes differ by the conversion factor between two of their units.

with sampled_persons as (
    select person_id from {{ ref('wardcast_int_persons') }}
    order by hash(person_id), person_id
    limit 20000
),

-- One value per person, so that a long stay cannot make a cluster of its own.
samples as (
    select variable, person_id, min_by(value, hash(row_id, measured_at, value)) as value
    from {{ ref('wardcast_int_measurement_records') }}
    where value > 0 and person_id in (select sampled_persons.person_id from sampled_persons)
    group by all
),

medians as (
    select variable, median(value) as median_value, count(*) as person_count from samples
    group by all
),

distances as (
    select
        conversions.variable,
        conversions.from_unit,
        medians.person_count,
        abs(ln(
            abs(medians.median_value * conversions.divide_by / conversions.multiply_by + conversions.subtract)
            / medians.median_value
        )) as distance
    from {{ ref('wardcast_int_conversions') }} as conversions
    inner join medians on conversions.variable = medians.variable
),

-- Units that differ by a factor under 2 cannot be distinguished from the variable's variance.
bins as (
    select
        distances.variable,
        distances.from_unit,
        distances.person_count,
        cast(floor(8 * ln(samples.value) / distances.distance) as integer) as bin,
        count(*) as bin_count
    from samples
    inner join distances on samples.variable = distances.variable and distances.distance >= ln(2)
    group by all
),

-- Three neighbouring bands of four bins each, at every offset: the outer two are one unit apart.
bands as (
    select
        bins.variable,
        bins.from_unit,
        bins.person_count,
        bins.bin - offsets.step as first_bin,
        least(sum(if(offsets.step < 4, bins.bin_count, 0)), sum(if(offsets.step >= 8, bins.bin_count, 0)))
            as mode_count,
        sum(if(offsets.step between 4 and 7, bins.bin_count, 0)) as trough_count
    from bins
    cross join range(12) as offsets (step)
    group by all
)

select variable, {{ wardcast.select_last_by('from_unit', ['mode_count', 'from_unit']) }} as other_unit
from bands
where mode_count >= 0.02 * person_count and mode_count - trough_count > 3 * sqrt(mode_count + trough_count)
group by all
