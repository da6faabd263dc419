-- One row: whether a date-only procedure has the date on which it was performed, or the date of admission. The date of
-- admission is inferred if over 80% of such procedures fall on it.
{{ config(materialized='wardcast_view') }}

select
    coalesce(
        {{ wardcast.quote_literal(wardcast.get_site_setting('procedure_dates')) }},
        if(count(*) filter (where is_at_admission) > 0.8 * count(*), 'admission', 'performed')
    ) as procedure_dates,
    count(*) as row_count
from {{ ref('wardcast_int_event_records') }}
where is_dated_procedure and not is_billing
