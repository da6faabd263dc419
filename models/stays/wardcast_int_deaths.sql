-- Each person's death as known at the data end, and the hospital stay that it ended, if any. Every outcome reads this.
with source_extract as (select * from {{ ref('wardcast_int_extract') }}),

deaths as (select * from {{ ref('wardcast_int_reconciled_deaths') }}),

stays as (select * from {{ ref('wardcast_int_stays') }}),

last_stays as (
    select person_id, max(started_at) as started_at from stays
    group by all
),

-- A date-only death on the day of discharge is attributed to that stay, at the time of discharge. So is a death later
-- on the day of a discharge whose timestamp is midnight.
attributed as (
    select
        deaths.* {{ wardcast.exclude_columns() }} (died_at, died_by, is_disputed, rejected_code_at),
        stays.stay_id,
        -- Every visit of a fatal stay may have the death code, so a code within the stay is not a conflict.
        coalesce(
            case when coalesce(deaths.rejected_code_at < stays.started_at, true) then deaths.rejected_code_at end,
            case when deaths.is_disputed then deaths.died_at end
        ) as disputed_at,
        case when stays.end_known_at < deaths.died_by then stays.ended_at else deaths.died_at end as died_at,
        least(deaths.died_by, stays.end_known_at) as died_by
    from deaths
    left join stays
        on deaths.person_id = stays.person_id
        and not stays.is_after_death
        and (
            deaths.died_at <= {{ wardcast.add_grace_period('stays.ended_at') }}
            or deaths.died_at < stays.end_known_at
            or (stays.ends_at_midnight and deaths.died_at < {{ wardcast.get_day_end('stays.ended_at') }})
        )
        and {{ wardcast.get_latest_instant('deaths.died_at', 'deaths.died_by') }} >= stays.started_at
    qualify row_number() over (partition by deaths.person_id order by stays.started_at desc) = 1
)

select
    attributed.*,
    -- The lower bound of an undated death is the start of the person's last stay.
    case when attributed.died_at is null then coalesce(last_stays.started_at, timestamp '1900-01-01') end
        as undated_after_at
from attributed
cross join source_extract
left join last_stays on attributed.person_id = last_stays.person_id
where coalesce(attributed.died_at <= source_extract.data_ends_at, true)
