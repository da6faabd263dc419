-- Every model that has predictions, with its role and description.
{{ config(alias='models', schema=none, docs={'show': true}) }}

with fitted as (
    select * from {{ wardcast.ref_fit_table('models') }}
),

built_in as (
    {{ wardcast.select_literal_rows(
        wardcast.get_built_in_models(),
        {'model': 'string', 'learner': 'string', 'feature_set': 'string', 'meaning': 'string'}
    ) }}
),

supplied as (select distinct study, score, kind from {{ ref('wardcast_int_supplied_scores') }})

select
    fitted.study,
    fitted.model,
    fitted.role,
    coalesce(fitted.learner, built_in.learner) as learner,
    coalesce(fitted.feature_set, built_in.feature_set) as feature_set,
    case
        when fitted.role = 'member'
            then fitted.learner || ' on ' || replace(fitted.feature_set, '_', ' ') || ' features'
        when supplied.kind = 'risk' then 'A supplied risk, evaluated as given'
        when supplied.kind = 'score' then 'A supplied score, ranked as given'
        else coalesce(built_in.meaning, 'A supplied score or risk, recalibrated on the training episodes')
    end as meaning,
    {{ wardcast.select_is_synthetic() }}
from fitted
left join built_in on fitted.model = built_in.model
left join supplied on fitted.study = supplied.study and fitted.model = supplied.score
