-- The tables to copy from PostgreSQL, and the destination of each. The dependency below ensures that the settings are
-- validated first.
-- depends_on: {{ ref('wardcast_int_settings_errors') }}
{% set tables = [] %}
{% for table, table_spec in wardcast.get_requested_tables().items() %}
{% do tables.append(dict(table_spec, name=table, target_table=wardcast.get_postgres_copy(table, this) | string)) %}
{% endfor %}

select
    {{ wardcast.quote_literal(wardcast.get_site_setting('postgres_schema')) }} as source_schema,
    {{ wardcast.quote_literal(tojson(tables)) }} as requested_tables
