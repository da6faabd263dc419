-- Names of units and hospitals.
{{ config(post_hook="{{ wardcast.validate_source_rows(this) }}") }}

{{ wardcast.read_omop_table('care_site', [
    ('care_site_id', 'id!', ['care_site_id']),
    ('name', 'text', ['care_site_name']),
    ('location_id', 'id', ['location_id']),
]) }}
