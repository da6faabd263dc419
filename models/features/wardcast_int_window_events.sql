-- The events of each window: all that were available by `predict_at`, including those before the window. The billing
-- codes of the current stay are always excluded, however late the prediction.
with windows as (select * from {{ ref('wardcast_int_windows') }}),

events as (select * from {{ ref('wardcast_int_events') }})

-- An event dated on the day that the window opens counts as inside it, unless it is a billing code.
select
    windows.window_id,
    events.variable,
    if(
        events.occurred_by > windows.window_start_at and not events.is_billing,
        greatest(events.occurred_at, windows.window_start_at),
        events.occurred_at
    ) as occurred_at,
    min(events.available_at) as available_at
from events
inner join windows on events.person_id = windows.person_id and events.occurred_at <= windows.predict_at
where case
    when windows.is_untimed then events.replaced_at is null
    else
        {{ wardcast.is_current_at('events', 'windows.predict_at') }}
        and events.billed_stay_id = windows.stay_id is not true
end
group by all
