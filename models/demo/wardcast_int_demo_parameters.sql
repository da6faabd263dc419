-- The parameters as one row with a column each, so that a misspelt name is an error rather than a null.
with parameter_rows as (
    select
        parameter,
        value
    from {{ ref('wardcast_seed_demo_parameters') }}
),

pivoted as (pivot parameter_rows on parameter using max(value))

select
    *, -- noqa: AM04
    make_timestamp(cast(first_year as integer), 1, 1, 0, 0, 0) as extract_starts_at,
    make_timestamp(cast(last_year as integer), 12, 31, 23, 59, 0) as extract_ends_at
from pivoted
