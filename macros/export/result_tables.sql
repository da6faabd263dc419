{#- The names of all result tables. Each is model wardcast_<name>, and is published in the analysts' copy.
    With `flag`, only the tables that have it:
      is_in_report        a report may read it, so it must have no row of an episode or person
      is_built_on_spark   a Spark build includes it in the handover to DuckDB -#}
{% macro list_result_tables(flag=none) %}
    {% set tables = {
        'agreement': ['is_in_report'],
        'agreement_counts': ['is_in_report'],
        'agreement_ledger': [],
        'attrition': ['is_in_report', 'is_built_on_spark'],
        'baseline_table': ['is_in_report', 'is_built_on_spark'],
        'calibration': ['is_in_report'],
        'comparisons': ['is_in_report'],
        'curves': ['is_in_report'],
        'decisions': ['is_in_report'],
        'design_metrics': ['is_in_report'],
        'design_summary': ['is_in_report'],
        'drift': ['is_in_report'],
        'drivers': [],
        'embeddings': [],
        'episode_anchors': ['is_built_on_spark'],
        'episodes': ['is_built_on_spark'],
        'evidence_statements': ['is_in_report'],
        'fairness': ['is_in_report'],
        'fairness_checks': ['is_in_report'],
        'fairness_gaps': ['is_in_report'],
        'fairness_pooled': ['is_in_report'],
        'feature_screen': [],
        'features': [],
        'features_wide': [],
        'fit_choices': ['is_in_report'],
        'fits': ['is_in_report'],
        'fold_metrics': ['is_in_report'],
        'fold_summary': ['is_in_report'],
        'inferences': ['is_built_on_spark'],
        'ledger': ['is_in_report', 'is_built_on_spark'],
        'member_weights': ['is_in_report'],
        'metrics': ['is_in_report'],
        'missingness': ['is_built_on_spark'],
        'models': ['is_in_report'],
        'predictions': [],
        'provenance': ['is_in_report'],
        'quality_checks': ['is_in_report', 'is_built_on_spark'],
        'reports': [],
        'saps2': ['is_built_on_spark'],
        'scores': [],
        'shortcuts': ['is_in_report'],
        'split_membership': [],
        'splits': ['is_in_report'],
        'stored_models': ['is_in_report'],
        'studies': ['is_in_report'],
        'unmapped': ['is_built_on_spark'],
        'variable_audit': ['is_built_on_spark'],
        'variable_coverage': ['is_in_report', 'is_built_on_spark'],
        'variable_flags': ['is_built_on_spark'],
        'variable_importance': ['is_in_report'],
        'variable_units': ['is_built_on_spark'],
        'variables': ['is_in_report', 'is_built_on_spark'],
        'warnings': ['is_in_report'],
    } %}
    {% set names = [] %}
    {% for name, table_flags in tables.items() if flag is none or flag in table_flags %}
        {% do names.append(name) %}
    {% endfor %}
    {{ return(names) }}
{% endmacro %}


{#- A query of the `name` and `relation` of each of the result tables `names`. The calling model depends on them
    all. -#}
{% macro select_result_relations(names) -%}
    {%- set rows = [] -%}
    {%- for name in names -%}
        {%- do rows.append({'name': name, 'relation': ref('wardcast_' ~ name) | string}) -%}
    {%- endfor -%}
    {{ wardcast.select_literal_rows(rows, {'name': 'string', 'relation': 'string'}) }}
{%- endmacro %}
