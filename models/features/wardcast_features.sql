-- The features of each included episode, from the data available at `predict_at`. The dependency below makes a
-- selection of this model's parents build the labels too.
-- depends_on: {{ ref('wardcast_episodes') }}
{{ config(materialized='wardcast_view', alias='features', schema=none, docs={'show': true}) }}

{{ wardcast.unpivot_features(wardcast.ref_in_database('wardcast_int_study_aggregates')) }}
