-- The input of the two Python models that run first: the paths and columns to read, and the vars to validate.
{% set var_names = (wardcast.list_vars() if execute else []) | selectattr(2) | map(attribute=0) | list %}

select
    {{ wardcast.quote_literal(wardcast.get_file_request()) }} as request,
    {{ wardcast.quote_literal(tojson(var_names)) }} as var_names,
    {{ wardcast.select_output_settings() }}
