-- The checks of OHDSI's Data Quality Dashboard that apply to the tables read, under the Dashboard's names. Its
-- tolerance for late records would hide results timestamped after a death, so `recordedAfterDeath` has no tolerance.
{{ config(alias='quality_checks', schema=none, docs={'show': true}) }}

{% set row_checks = {
    'isRequired': ('true', 'source_rows.person_id is null or source_rows.occurred_at is null'),
    'isForeignKey:person_id': ('source_rows.person_id is not null', 'persons.person_id is null'),
    'isForeignKey:visit_occurrence_id': ('source_rows.visit_occurrence_id is not null', 'visits.row_id is null'),
    'withinVisitDates': (
        'visits.row_id is not null',
        'source_rows.occurred_at < visits.week_before_at or source_rows.occurred_at > visits.week_after_at'
    ),
    'plausibleAfterBirth': ('persons.birth_year is not null', 'source_rows.is_before_birth'),
    'plausibleBeforeDeath': (
        'deaths.person_id is not null', 'source_rows.occurred_at > ' ~ wardcast.add_hours('deaths.died_by', 24 * 60)
    ),
    'recordedAfterDeath': ('deaths.person_id is not null', 'source_rows.occurred_at > deaths.died_by'),
    'plausibleStartBeforeEnd': ('source_rows.ended_at is not null', 'source_rows.ended_at < source_rows.occurred_at'),
} %}
{% set tables = ['visit_occurrence', 'visit_detail'] + wardcast.get_clinical_tables() %}

with persons as (select * from {{ ref('wardcast_int_persons') }}),

deaths as (
    select * from {{ ref('wardcast_int_deaths') }}
    where died_at is not null
),

spans as (select * from {{ ref('wardcast_int_visits') }}),

visits as (
    select
        row_id,
        {{ wardcast.add_hours('started_at', -24 * 7) }} as week_before_at,
        {{ wardcast.add_hours('end_known_at', 24 * 7) }} as week_after_at
    from spans
    where rejection_reason is null and not is_detail
),

-- A result's span runs from its measurement to its result time.
source_rows as (
    select
        source_table,
        person_id,
        visit_occurrence_id,
        occurred_at,
        resulted_at as ended_at,
        occurred_is_before_birth as is_before_birth
    from {{ ref('wardcast_int_clinical_records') }}
    union all
    select
        case when is_detail then 'visit_detail' else 'visit_occurrence' end as source_table,
        person_id,
        case when is_detail then visit_occurrence_id end as visit_occurrence_id,
        started_at as occurred_at,
        ended_at,
        is_before_birth
    from spans
),

row_counts as (
    select
        source_rows.source_table,
        {% for applies, violates in row_checks.values() %}
        count(*) filter (where {{ applies }}) as checked_{{ loop.index }},
        count(*) filter (where {{ applies }} and ({{ violates }}))
            as violations_{{ loop.index }}{{ ',' if not loop.last }}
        {% endfor %}
    from source_rows
    left join persons on source_rows.person_id = persons.person_id
    left join deaths on source_rows.person_id = deaths.person_id
    left join visits on source_rows.visit_occurrence_id = visits.row_id
    group by all
),

tables as (select {{ wardcast.unnest_list(wardcast.quote_literal(tables | join('|'))) }} as source_table),

measurement_counts as (
    select
        source_table,
        {{ wardcast.sum_counts('row_count', 'has_unit') }} as with_unit,
        {{ wardcast.sum_counts('row_count', "rejection_reason = 'unknown_unit'") }} as unknown_unit,
        {{ wardcast.sum_counts('with_value') }} as with_value,
        {{ wardcast.sum_counts('below_min_count') }} as below_min_count,
        {{ wardcast.sum_counts('above_max_count') }} as above_max_count
    from {{ ref('wardcast_int_measurement_counts') }}
    group by all
),

-- Weight, height and BMI do not count as vital signs here, because they do not track a patient's condition.
mapping as (
    select
        cast(exists (select 1 from {{ wardcast.ref_staging_model('measurement') }}) as integer) as checked,
        count(*) > 0 as has_measurements,
        count(*) filter (
            where variables.variable_group = 'vital' and variables.variable not in ('weight', 'height', 'bmi')
        ) > 0 as has_vital_signs
    from {{ ref('wardcast_int_measurement_counts') }} as counts
    inner join {{ ref('wardcast_variables') }} as variables on counts.variable = variables.variable
    where counts.rejection_reason is null
),

-- One outlying late record would move `data_ends_at`, and so label episodes whose follow-up is incomplete.
data_end as (
    select
        count(*) > 0 and {{ wardcast.quote_literal(not wardcast.get_site_setting('data_ends_at')) }} as is_checked,
        min(source_extract.data_ends_at)
        > {{ wardcast.add_hours('max(greatest(spans.started_at, spans.ended_at))', 24 * 31) }} as is_late
    from {{ ref('wardcast_int_stay_visits') }} as spans
    cross join {{ ref('wardcast_int_extract') }} as source_extract
),

checks as (
    select
        'dataEndsWithTheVisits' as check_name,
        'visit_occurrence' as source_table,
        cast(is_checked as integer) as checked,
        cast(is_checked and is_late as integer) as violations
    from data_end
    union all
    {% for name, column in [
        ('measurementsAreMapped', 'has_measurements'), ('vitalSignsAreMapped', 'has_vital_signs')
    ] %}
    select
        '{{ name }}' as check_name,
        'measurement' as source_table,
        checked,
        if({{ column }}, 0, checked) as violations
    from mapping
    union all
    {% endfor %}
    {% for name in row_checks %}
    select
        '{{ name }}' as check_name,
        tables.source_table,
        row_counts.checked_{{ loop.index }} as checked,
        row_counts.violations_{{ loop.index }} as violations
    from tables
    left join row_counts on tables.source_table = row_counts.source_table
    union all
    {% endfor %}
    {% for name, checked, violations in [
        ('plausibleUnitConceptIds', 'with_unit', 'unknown_unit'),
        ('plausibleValueLow', 'with_value', 'below_min_count'),
        ('plausibleValueHigh', 'with_value', 'above_max_count'),
    ] %}
    select
        '{{ name }}' as check_name,
        tables.source_table,
        measurement_counts.{{ checked }},
        measurement_counts.{{ violations }}
    from tables
    left join measurement_counts on tables.source_table = measurement_counts.source_table
    where tables.source_table in ('measurement', 'observation')
    union all
    {% endfor %}
    {% for table in ['person', 'death'] + tables %}
    select
        'isPrimaryKey' as check_name,
        '{{ table }}' as source_table,
        count(*) as checked,
        {% set key = 'row_id' if table in tables else 'person_id' %}
        count(*) - count({{ key }})
        + (
            select count(*)
            from ({{ wardcast.select_duplicates(wardcast.ref_staging_model(table), key) }}) as duplicates
        ) as violations
    from {{ wardcast.ref_staging_model(table) }}
    {{ 'union all' if not loop.last }}
    {% endfor %}
)

select
    check_name,
    source_table,
    coalesce(violations, 0) as violations,
    coalesce(checked, 0) as denominator,
    violations / nullif(checked, 0) as share,
    case when violations > 0 then 'failed' when checked > 0 then 'passed' else 'not_applicable' end as status,
    {{ wardcast.select_is_synthetic() }}
from checks
order by check_name, source_table
