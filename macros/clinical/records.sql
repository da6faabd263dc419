{#- The time at which a row of `wardcast_int_clinical_records` became available, given a column `turnaround_minutes`.
    For a date-only record, the end of the day covers a turnaround of up to 60 minutes, but not a longer one such as a
    culture's. -#}
{% macro get_available_at() -%}
    case
        when resulted_at >= occurred_at then resulted_at
        when is_date_only and turnaround_minutes <= 60 then occurred_by
        when resulted_at is not null and not is_date_only then occurred_at
        else {{ wardcast.add_hours('occurred_by', 'turnaround_minutes / 60') }}
    end
{%- endmacro %}


{#- The status in the result `text`: pending, cancelled, denied, or a ventilator's standby_mode or noninvasive_mode.
    CPAP alone is non-invasive, and CPAP with pressure support is a mode of an intubated patient. -#}
{% macro parse_value_status(text) -%}
    case
        when left({{ text }}, 1) between '0' and '9' then null
        {%- for status, pattern in [
            ('pending', '(results? )?(pending|in.progress|in.process|to follow)'),
            ('cancelled', '.*(cancel|in.error|not.(done|performed)).*'),
            ('denied', 'no|n|none|false|absent|denied|denies'),
            ('standby_mode', '.*(stand.?by|\\boff\\b|extubat|not.(vent|intub)|room.air).*'),
            ('noninvasive_mode', '.*(non.?invasive|\\b(niv|nippv|nppv|hfnc)\\b|bi.?pap|high.?flow).*|((mask|nasal) |n)?cpap( mask)?'),
            ('standby_mode', '.*(cannula|mask).*'),
        ] %}
        when {{ wardcast.matches_regex(text, '(?is)' ~ pattern) }} then '{{ status }}'
        {%- endfor %}
    end
{%- endmacro %}


{#- The reason that a row of `wardcast_int_clinical_records` does not count as the event of its concept, or null. -#}
{% macro get_event_rejection_reason(records) -%}
    case
        when {{ records }}.rejection_reason is not null then {{ records }}.rejection_reason
        when {{ records }}.value_status = 'cancelled' then 'cancelled'
        when {{ records }}.value_status in ('standby_mode', 'denied') and {{ records }}.concept_id in (
            select ventilation.concept_id from {{ ref('wardcast_int_event_concepts') }} as ventilation
            where ventilation.variable in ('ventilation', 'noninvasive_ventilation')
        ) then 'ventilator_standby'
        when {{ records }}.source_table = 'observation' and {{ records }}.value_status = 'denied'
            and {{ records }}.concept_id not in (
                select value_events.concept_id from {{ ref('wardcast_int_event_concepts') }} as value_events
                where value_events.value_concept_id is not null
            ) then 'denied'
        when {{ records }}.source_table = 'drug_exposure' and {{ records }}.type_concept_id in (
            select drug_types.type_concept_id from {{ ref('wardcast_int_drug_types') }} as drug_types
            where not drug_types.is_used
        ) then 'not_administered'
    end
{%- endmacro %}


{#- Whether row `cancellation` comes after row `result` of the same sample: by result time, or else by row id. -#}
{% macro is_cancelled_by(result, cancellation) -%}
    case
        when not {{ cancellation }}.has_result_time then {{ result }}.row_id < {{ cancellation }}.row_id
        else not {{ result }}.has_result_time or {{ result }}.available_at < {{ cancellation }}.available_at
    end
{%- endmacro %}


{#- Whether `time` is in [`available_at`, `replaced_at`) of the row `records`. A null `replaced_at` is unbounded. -#}
{% macro is_current_at(records, time) -%}
    ({{ records }}.available_at <= {{ time }} and coalesce({{ records }}.replaced_at > {{ time }}, true))
{%- endmacro %}


{#- Whether the row `measurements` was measured in the row `windows`. A date-only one is if its day overlaps it. -#}
{% macro is_in_window(measurements, windows) -%}
    (
        {{ measurements }}.person_id = {{ windows }}.person_id
        and {{ measurements }}.measured_at <= {{ windows }}.predict_at
        and (
            {{ measurements }}.measured_at >= {{ windows }}.window_start_at
            or {{ measurements }}.measured_by > {{ windows }}.window_start_at
        )
    )
{%- endmacro %}
