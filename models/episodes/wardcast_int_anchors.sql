-- The anchor times of each study. An anchor lies in [`anchor_at`, `anchor_by`), and is known at `anchor_known_at`.
with studies as (
    select settings.*, source_extract.data_ends_at
    from {{ ref('wardcast_int_study_settings') }} as settings
    cross join {{ ref('wardcast_int_extract') }} as source_extract
),

stays as (select * from {{ ref('wardcast_int_stays') }}),

icu_stays as (select * from {{ ref('wardcast_int_icu_stays') }}),

triggers as (select * from {{ ref('wardcast_int_triggers') }}),

cohort as (select * from {{ ref('wardcast_int_cohort_entries') }}),

icu_anchors as (
    select
        studies.study,
        icu_stays.person_id,
        icu_stays.stay_id,
        icu_stays.icu_number,
        icu_stays.visit_occurrence_id,
        icu_stays.started_at as anchor_at,
        icu_stays.start_known_at as anchor_by,
        icu_stays.start_known_at as anchor_known_at
    from studies
    cross join icu_stays
    where studies.anchor in ('icu_admission', 'every_icu_admission')
),

stay_anchors as (
    select
        studies.study,
        stays.person_id,
        stays.stay_id,
        stays.admission_visit_id as visit_occurrence_id,
        case when studies.anchor = 'hospital_admission' then stays.admitted_at else stays.end_known_at end as anchor_at,
        case when studies.anchor = 'hospital_admission' then stays.admitted_by else stays.end_known_at end as anchor_by,
        case when studies.anchor = 'hospital_admission' then stays.admission_known_at else stays.end_known_at end
            as anchor_known_at
    from studies
    cross join stays
    where studies.anchor in ('hospital_admission', 'hospital_discharge')
),

-- An event anchor is at the event's `available_at`, because no prediction could be requested earlier.
trigger_anchors as (
    select
        triggers.study,
        stays.person_id,
        stays.stay_id,
        stays.admission_visit_id as visit_occurrence_id,
        min(greatest(triggers.available_at, stays.admitted_at)) as anchor_at,
        min(greatest(triggers.available_at, stays.admitted_by)) as anchor_by,
        min(greatest(triggers.available_at, stays.admission_known_at)) as anchor_known_at
    from triggers
    inner join stays
        on triggers.person_id = stays.person_id
        and {{ wardcast.is_during_stay('stays', 'triggers.occurred_at', 'triggers.occurred_by') }}
    where triggers.setting = 'anchor' and not triggers.is_billing
    group by all
),

entries as (
    select
        studies.study,
        cohort.person_id,
        cohort.entered_at as anchor_at,
        studies.window_after_hours,
        max(cohort.entered_by) as anchor_by,
        max(cohort.entered_by) as anchor_known_at
    from studies
    inner join cohort on studies.cohort_id = cohort.cohort_id
    where cohort.person_id is not null
    group by all
),

cohort_anchors as (
    select
        entries.* {{ wardcast.exclude_columns() }} (window_after_hours),
        stays.stay_id,
        stays.admission_visit_id as visit_occurrence_id
    from entries
    left join stays
        on entries.person_id = stays.person_id
        and {{ wardcast.is_during_stay('stays', 'entries.anchor_at', 'entries.anchor_known_at') }}
        and stays.admission_known_at <= {{ wardcast.add_hours('entries.anchor_at', 'entries.window_after_hours') }}
    qualify row_number() over (
        partition by entries.study, entries.person_id, entries.anchor_at order by stays.started_at desc
    ) = 1
),

anchors as (
    {% for anchor_type in ['icu', 'stay', 'trigger', 'cohort'] %}
    select
        study,
        person_id,
        stay_id,
        {{ 'icu_number' if anchor_type == 'icu' else 'null' }} as icu_number,
        visit_occurrence_id,
        anchor_at,
        anchor_by,
        anchor_known_at
    from {{ anchor_type }}_anchors
    {{ 'union all' if not loop.last }}
    {% endfor %}
),

numbered as (
    select
        anchors.*,
        {{ wardcast.add_hours('anchors.anchor_at', '-studies.window_before_hours') }} as window_start_at,
        {{ wardcast.add_hours('anchors.anchor_at', 'studies.window_after_hours') }} as predict_at,
        row_number() over (
            partition by anchors.study, anchors.person_id, anchors.anchor_at order by anchors.stay_id desc
        ) > 1 as is_duplicate
    from anchors
    inner join studies on anchors.study = studies.study and anchors.anchor_at <= studies.data_ends_at
)

-- `episode_id` depends only on the person and the anchor time, because extracts often renumber visits.
select
    md5(concat_ws('|', person_id, anchor_at, case when is_duplicate then stay_id end)) as episode_id,
    *
from numbered
