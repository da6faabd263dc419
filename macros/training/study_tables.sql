{#- The table `table_name` of pipelines/fit_tables.py. -#}
{% macro ref_fit_table(table_name) -%}
    {{ wardcast.ref_study_table(ref('wardcast_int_fit_results'), 'fit', table_name) }}
{%- endmacro %}


{#- The table `table_name` of pipelines/evidence.py. -#}
{% macro ref_evidence_table(table_name) -%}
    {{ wardcast.ref_study_table(ref('wardcast_int_evidence'), 'evidence', table_name) }}
{%- endmacro %}


{#- A table that the Python model `results` writes beside its own. The query fails if a run of that model committed some
    studies and then stopped, because the rows would then be of two builds. -#}
{% macro ref_study_table(results, group_name, table_name) -%}
    {%- set prefix = wardcast.quote_identifier(results.database) ~ '.' ~ wardcast.quote_identifier(results.schema)
        ~ '.wardcast_' ~ group_name ~ '__' -%}
    {%- set message = "'wardcast: the last " ~ group_name ~ " did not finish. Run dbt build with no --select.'" -%}
    (
        select * from {{ prefix }}{{ table_name }}
        where (
            select if(count(*) = 0, true, {{ wardcast.raise_sql_error(message) }})
            from {{ prefix }}runs as runs
            anti join {{ results }} as results
                on runs.study = results.study and runs.input_fingerprint = results.input_fingerprint
        )
    )
{%- endmacro %}
