-- Variables that appear or vanish in some year, or whose values look like two units mixed.
{{ config(alias='variable_flags', schema=none, docs={'show': true}) }}

with large_years as (
    select study, level from {{ ref('wardcast_int_episode_groups') }}
    where attribute = 'year'
    group by study, level
    having {{ wardcast.has_enough_people(['count(distinct person_id)']) }}
),

years as (
    select
        study,
        variable,
        cast(level as integer) as year,
        1 - missing_share as coverage,
        1 - ci_low as coverage_high,
        max(1 - ci_high) over (partition by study, variable) as best_coverage_low
    from {{ ref('wardcast_missingness') }}
    inner join large_years using (study, level) -- noqa: ST07
    where attribute = 'year'
),

-- A variable is absent in a year if the upper bound of its coverage is under a third of the best year's lower bound. It
-- is present if its coverage is at least half of that bound. All other years are skipped.
classified as (
    select *, coverage_high < best_coverage_low / 3 as is_absent from years
    where best_coverage_low >= 0.1 and (coverage_high < best_coverage_low / 3 or coverage >= best_coverage_low / 2)
),

changes as (
    select
        *,
        lag(is_absent) over by_year as was_absent,
        lag(year) over by_year as previous_year,
        lag(coverage) over by_year as previous_coverage
    from classified
    window by_year as (partition by study, variable order by year)
),

flags as (
    select
        study,
        variable,
        case when is_absent then 'vanishes' else 'appears' end as flag,
        year,
        variable || ' is recorded for ' || cast(round(100 * previous_coverage) as integer) || '% of episodes in '
        || previous_year || ', and for ' || cast(round(100 * coverage) as integer) || '% in ' || year || '.' as detail
    from changes
    where is_absent != was_absent
    union all
    select
        study_variables.study,
        mixed.variable,
        'mixed_units' as flag,
        null as year,
        'The values of ' || mixed.variable || ' form two clusters, as if some were in ' || mixed.other_unit || '.'
            as detail
    from {{ ref('wardcast_int_mixed_units') }} as mixed
    inner join {{ ref('wardcast_int_study_variables') }} as study_variables on mixed.variable = study_variables.variable
    inner join {{ ref('wardcast_studies') }} as studies on study_variables.study = studies.study
)

select *, {{ wardcast.select_is_synthetic() }} from flags
order by study, variable, year
