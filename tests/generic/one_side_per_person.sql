{#- Fails for each person who is in both the training set and the test set of one fold. -#}
{% test one_side_per_person(model) %}
    select study, split, fold, person_id
    from {{ model }}
    group by all
    having count(distinct role) > 1
{% endtest %}
