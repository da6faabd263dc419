-- SAPS II (Le Gall, Lemeshow and Saulnier, JAMA 1993), from what was available by the prediction.
-- Each item takes its worst points in the first 24 hours, or in the last 24 when the prediction comes sooner.
{{ config(alias='saps2', schema=none, docs={'show': true}) }}

{% set measured_items = [
    'heart_rate', 'systolic_pressure', 'temperature', 'bun', 'wbc',
    'potassium', 'sodium', 'bicarbonate', 'bilirubin', 'gcs'
] %}
{% set items = ['age'] + measured_items + ['pao2_fio2', 'urine_output', 'chronic_disease', 'admission'] %}

with bands as (
    select *, coalesce(lag(below) over (partition by item order by below nulls last), -1e9) as at_least
    from {{ ref('wardcast_seed_saps2_points') }}
),

episodes as (select * from {{ ref('wardcast_int_saps2_days') }}),

summaries as (
    select episodes.study, episodes.episode_id, episodes.urine_from, episodes.day_ends_at, aggregates.*
    from {{ ref('wardcast_int_value_aggregates') }} as aggregates
    inner join episodes on aggregates.window_id = episodes.window_id
    where not aggregates.is_recent
),

event_flags as (
    select
        episodes.study,
        episodes.episode_id,
        bool_or(
            events.variable in ('ventilation', 'noninvasive_ventilation')
            and events.occurred_at >= {{ wardcast.add_hours('episodes.day_ends_at', -48) }}
        ) as is_ventilated,
        bool_or(
            events.variable = 'surgery'
            and events.occurred_at >= {{ wardcast.add_hours('episodes.anchor_at', -24 * 7) }}
        ) as is_surgical,
        max(case events.variable when 'aids' then 17 when 'blood_cancer' then 10 when 'metastatic_cancer' then 9 end)
            as chronic_points
    from {{ ref('wardcast_int_window_events') }} as events
    inner join episodes on events.window_id = episodes.window_id and events.occurred_at <= episodes.day_ends_at
    group by all
),

-- A missing record means "absent" only if the site already recorded that type of event by `predict_at`.
recording_starts as (
    select
        min(available_at) filter (where variable = 'surgery') as surgery_since,
        min(available_at) filter (where variable in ('aids', 'blood_cancer', 'metastatic_cancer')) as disease_since
    from {{ ref('wardcast_int_events') }}
),

-- Each item's points rise away from its normal range, so the worst are those of its minimum or its maximum.
item_values as (
    {% for column in ['day_min', 'day_max'] %}
    select study, episode_id, variable as item, {{ column }} as value from summaries
    where variable not in ('gcs', 'urine_output')
    union all
    {% endfor %}
    -- A total over less than 24 hours is scaled to 24 hours.
    select
        study,
        episode_id,
        variable as item,
        day_total * 24 / nullif({{ wardcast.diff_hours('urine_from', 'day_ends_at') }}, 0) as value
    from summaries
    where variable = 'urine_output'
    union all
    select study, episode_id, 'gcs' as item, value from {{ ref('wardcast_int_saps2_coma_scores') }}
    union all
    select study, episode_id, 'age' as item, age as value from episodes
),

worst_points as (
    select
        item_values.study,
        item_values.episode_id,
        {% for item in items[:-2] %}
        max(bands.points) filter (where bands.item = '{{ item }}') as {{ item }}_points{{ ',' if not loop.last }}
        {% endfor %}
    from item_values
    inner join bands
        on item_values.item = bands.item
        and item_values.value >= bands.at_least
        and item_values.value < coalesce(bands.below, 1e18)
    group by all
),

points as (
    select
        episodes.study,
        episodes.episode_id,
        worst_points.* {{ wardcast.exclude_columns() }} (study, episode_id, pao2_fio2_points),
        case when event_flags.is_ventilated then worst_points.pao2_fio2_points else 0 end as pao2_fio2_points,
        case when recording_starts.disease_since <= episodes.predict_at then coalesce(event_flags.chronic_points, 0) end
            as chronic_disease_points,
        case
            when event_flags.is_surgical then case when episodes.is_emergency then 8 else 0 end
            when recording_starts.surgery_since <= episodes.predict_at then 6
        end as admission_points
    from episodes
    cross join recording_starts
    left join worst_points on episodes.study = worst_points.study and episodes.episode_id = worst_points.episode_id
    left join event_flags on episodes.study = event_flags.study and episodes.episode_id = event_flags.episode_id
),

scored as (
    select
        *,
        {% for item in items %}
        {{ '+ ' if not loop.first }}coalesce({{ item }}_points, 0)
        {% endfor %}
            as score,
        {% for item in items %}
        {{ '+ ' if not loop.first }}cast({{ item }}_points is null as integer)
        {% endfor %}
            as missing_count,
        concat_ws(
            ', ',
            {% for item in items %}
            case when {{ item }}_points is null then '{{ item }}' end{{ ',' if not loop.last }}
            {% endfor %}
        ) as missing_items
    from points
)

select
    *,
    1 / (1 + exp(7.7631 - 0.0737 * score - 0.9971 * ln(score + 1))) as risk,
    {{ wardcast.select_is_synthetic() }}
from scored
