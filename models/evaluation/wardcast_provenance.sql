-- The inputs needed to reproduce each study. It has no wall-clock time, so that identical builds have identical rows.
{{ config(alias='provenance', schema=none, docs={'show': true}) }}

with studies as (select * from {{ ref('wardcast_studies') }}),

fits as (select * from {{ ref('wardcast_fits') }}),

site_settings as (
    {% set rows = [] %}
    {% for name in wardcast.get_setting_names() if name != 'studies' and var(name, none) is not none %}
    {% do rows.append({'item': name, 'value': var(name) if var(name) is string else var(name) | string}) %}
    {% endfor %}
    {{ wardcast.select_literal_rows(rows, {'item': 'string', 'value': 'string'}) }}
),

fit_facts as (
    select
        fits.study,
        fits.data_fingerprint,
        cast(studies.data_ends_at as string) as data_ends_at,
        cast(fits.seed as string) as seed,
        fits.model_version
    from fits
    inner join studies on fits.study = studies.study
),

facts as (
    select studies.study, 'study_setting' as topic, entries.key as item, cast(entries.value as string) as value
    from studies
    cross join json_each(studies.settings) as entries
    where entries.type != 'NULL' and entries.key != 'study'
        -- With `use_model`, these keys hold unused defaults, not the values that the model was trained with.
        and not (
            json_extract_string(studies.settings, 'use_model') is not null
            and entries.key in ('learners', 'baselines', 'min_coverage', 'outlier_share', 'scaling')
        )
    union all
    select studies.study, 'site_setting' as topic, site_settings.item, site_settings.value
    from studies
    cross join site_settings
    union all
    select study, 'fit' as topic, item, value
    from fit_facts
    unpivot (value for item in (data_fingerprint, data_ends_at, seed, model_version))
    union all
    select
        study,
        'split_membership' as topic,
        split as item,
        sha256(string_agg(concat_ws(' ', fold, role, episode_id), ',' order by fold, episode_id)) as value
    from {{ ref('wardcast_split_membership') }}
    group by all
    union all
    select study, 'code' as topic, 'project_fingerprint' as item, '{{ wardcast.get_project_fingerprint() }}' as value
    from studies
    union all
    select study, topic, item, value from {{ ref('wardcast_int_software') }}
    {% if wardcast.get_site_setting('postgres_schema') is not none %}
    union all
    select distinct studies.study, 'platform' as topic, 'source' as item, 'PostgreSQL ' || pg.server_version as value
    from studies
    cross join {{ ref('wardcast_int_postgres_copy') }} as pg
    union all
    select distinct studies.study, 'package' as topic, 'adbc-driver-postgresql' as item, pg.driver_version as value
    from studies
    cross join {{ ref('wardcast_int_postgres_copy') }} as pg
    {% endif %}
)

select *, {{ wardcast.select_is_synthetic() }} from facts
order by study, topic, item
