{#- The built-in outcomes other than event, value and model. wardcast_int_outcomes has the rule of each.
      label        the outcome in reports, where {days} is its number of days
      setting      where a person must be at the prediction time to be at risk: icu, hospital or anywhere
      takes_days   whether it is written as a mapping to a number of days from the anchor, and not as a name -#}
{% macro get_outcome_kinds() %}
    {{ return({
        'hospital_death': {'label': 'death in hospital', 'setting': 'hospital', 'takes_days': false},
        'icu_death': {'label': 'death in the ICU', 'setting': 'icu', 'takes_days': false},
        'death_within_days': {'label': 'death within {days} days', 'setting': 'anywhere', 'takes_days': true},
        'stay_over_days': {'label': 'a hospital stay over {days} days', 'setting': 'hospital', 'takes_days': true},
        'icu_stay_over_days': {'label': 'an ICU stay over {days} days', 'setting': 'icu', 'takes_days': true},
        'readmission_within_days': {'label': 'readmission within {days} days', 'setting': 'anywhere', 'takes_days': true},
    }) }}
{% endmacro %}


{% macro list_outcome_kinds(takes_days) %}
    {{ return(wardcast.get_outcome_kinds().items() | selectattr('1.takes_days', 'eq', takes_days) | map(attribute=0) | list) }}
{% endmacro %}


{#- The care setting (hospital, icu or anywhere) in which a person is at risk of the outcome at the prediction time. -#}
{% macro get_outcome_setting(study) %}
    {{ return(
        study.outcome.get('setting')
        or wardcast.get_outcome_kinds().get(study.outcome.kind, {}).get('setting')
        or ('anywhere' if study.anchor.kind == 'hospital_discharge' else 'hospital')
    ) }}
{% endmacro %}


{% macro get_day_outcomes() %}
    {{ return(wardcast.list_outcome_kinds(takes_days=true)) }}
{% endmacro %}
