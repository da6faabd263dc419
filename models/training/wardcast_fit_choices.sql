-- The preprocessing, tuning and calibration choices that each fold's ensemble made from its training rows.
{{ config(alias='fit_choices', schema=none, docs={'show': true}) }}

select study, split, fold, step, subject, choice, {{ wardcast.select_is_synthetic() }}
from {{ wardcast.ref_fit_table('choices') }}
