-- The variables that each study's features are computed from.
with settings as (select * from {{ ref('wardcast_int_study_settings') }}),

study_refs as (select * from {{ ref('wardcast_int_study_references') }}),

variables as (select * from {{ ref('wardcast_variables') }}),

selected as (
    select settings.study, variables.variable
    from settings
    cross join variables
    where variables.is_default
        and settings.study not in (
            select study_refs.study from study_refs
            where study_refs.setting = 'variables'
        )
        and (settings.architecture != 'paper' or variables.variable_group in ('vital', 'laboratory'))
    union distinct
    select study, name as variable from study_refs
    where setting in ('variables', 'add_variables')
),

-- Dropping a variable also drops those derived from it, which would otherwise reintroduce its information.
dropped as (
    select study, name as variable from study_refs
    where setting = 'drop_variables'
    union distinct
    select study_refs.study, sources.variable
    from study_refs
    inner join {{ ref('wardcast_int_variable_sources') }} as sources on study_refs.name = sources.source
    where study_refs.setting = 'drop_variables'
)

select study, variable from selected
except
select study, variable from dropped
