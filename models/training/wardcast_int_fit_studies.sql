-- The studies to fit, with `temporal_cut` converted from the site's time zone to UTC.
with studies as (select * from {{ ref('wardcast_studies') }}),

cuts as (
    {% set rows = [] %}
    {% for study in wardcast.get_studies() %}
    {% do rows.append({'study': study.study, 'cut_at': wardcast.parse_time_setting(study.temporal_cut)}) %}
    {% endfor %}
    {{ wardcast.select_literal_rows(rows, {'study': 'string', 'cut_at': 'timestamp'}) }}
),

label_counts as (
    select
        study,
        unlabelled_reason,
        count(*) as episode_count,
        sum(count(label)) over (partition by study) as label_count
    from {{ ref('wardcast_episodes') }}
    group by study, unlabelled_reason
),

-- The follow-up gap in the source, if it leaves more of a study's episodes unlabelled than labelled.
follow_up_errors as (
    select
        counts.study,
        {{ wardcast.select_last_by('reasons.meaning', ['counts.episode_count', 'reasons.reason']) }} as meaning
    from label_counts as counts
    inner join {{ ref('wardcast_seed_reasons') }} as reasons on counts.unlabelled_reason = reasons.reason
    where reasons.reason in (
        'no_death_table', 'no_deaths_after_discharge', 'before_deaths_start',
        'after_deaths_end', 'after_visits_end', 'horizon_after_data_ends'
    )
        and counts.episode_count > counts.label_count
    group by counts.study
)

select
    studies.study,
    studies.settings,
    cuts.cut_at as temporal_cut_at,
    replace(follow_up_errors.meaning, 'No label: ', '') as follow_up_error
from studies
left join cuts on studies.study = cuts.study
left join follow_up_errors on studies.study = follow_up_errors.study
