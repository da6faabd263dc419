{#- Validates `value` against `spec`, and returns it with defaults applied. `key_path` names it in error messages.

    A spec has a `type`, and may have `default` or `required`:
      number, integer   min, max, above, below
      text              choices
      boolean, time, any
      list              of (a spec), min_length, max_length. A single item is converted to a list
      mapping           keys (name -> spec), exactly_one (of these keys), has_python_keys (other keys are not an
                        error: they are returned under `python_settings`, for config.py to validate)
      named             of (a spec), max_length: a mapping with user-defined keys
      either            of (specs): the first spec whose type matches the value -#}
{% macro validate_value(value, spec, key_path) %}
    {% if value is none %}
        {% if spec.get('required') %}
            {% do wardcast.raise_error(key_path ~ ' is required.') %}
        {% endif %}
        {% set default = spec.get('default') %}
        {{ return(none if default is none else wardcast.validate_value(default, spec, key_path)) }}
    {% endif %}
    {% if not wardcast.has_type(value, spec) %}
        {% do wardcast.raise_error(
            key_path ~ ' must be ' ~ wardcast.format_type(spec) ~ ', not "' ~ wardcast.format_value(value) ~ '".'
        ) %}
    {% endif %}
    {% if spec.type == 'named' or (spec.type == 'list' and wardcast.is_list(value)) %}
        {% do wardcast.validate_limit(spec.get('max_length', 1000), value | length, key_path, 'items') %}
    {% endif %}

    {% if spec.type == 'either' %}
        {% for option in spec.of if wardcast.has_type(value, option) %}
            {{ return(wardcast.validate_value(value, option, key_path)) }}
        {% endfor %}
    {% elif spec.type == 'mapping' %}
        {{ return(wardcast.validate_mapping(value, spec, key_path)) }}
    {% elif spec.type == 'named' %}
        {% set entries = {} %}
        {% for name, entry in value.items() %}
            {% do entries.update({
                name | string: wardcast.validate_value(entry, dict(spec.of, required=true), key_path ~ '.' ~ name)
            }) %}
        {% endfor %}
        {{ return(entries) }}
    {% elif spec.type == 'list' %}
        {% set items = [] %}
        {% for item in (value if wardcast.is_list(value) else [value]) %}
            {% do items.append(wardcast.validate_value(item, dict(spec.of, required=true), key_path)) %}
        {% endfor %}
        {% if items | length < spec.get('min_length', 0) %}
            {% do wardcast.raise_error(
                key_path ~ ' needs at least ' ~ spec.min_length ~ ' item(s), not ' ~ items | length ~ '.'
            ) %}
        {% endif %}
        {{ return(items) }}
    {% elif spec.type in ('number', 'integer') %}
        {% for bound, test, comparison in [
            ('min', 'ge', 'at least'), ('max', 'le', 'at most'), ('above', 'gt', 'above'), ('below', 'lt', 'below')
        ] if bound in spec and not [value] | select(test, spec[bound]) | list %}
            {% do wardcast.raise_error(
                key_path ~ ' must be ' ~ comparison ~ ' ' ~ spec[bound] ~ ', not ' ~ value ~ '.'
            ) %}
        {% endfor %}
    {% elif spec.type == 'time' %}
        {{ return(value | string) }}
    {% endif %}
    {{ return(value) }}
{% endmacro %}


{% macro validate_mapping(value, spec, key_path) %}
    {% set keys = spec['keys'] %}
    {% for key in value if key not in keys and not spec.get('has_python_keys') %}
        {% do wardcast.raise_error(key_path ~ ' has no setting "' ~ key ~ '". It takes: ' ~ keys | join(', ') ~ '.') %}
    {% endfor %}
    {% if 'exactly_one' in spec
        and spec.exactly_one | map('string') | select('in', wardcast.list_non_null_keys(value)) | list | length != 1 %}
        {% do wardcast.raise_error(
            key_path ~ ' needs exactly one of: ' ~ spec.exactly_one | join(', ')
            ~ '. Received: ' ~ wardcast.format_value(value) ~ '.'
        ) %}
    {% endif %}
    {% set validated = {'python_settings': dict(value.items() | rejectattr(0, 'in', keys) | list)}
        if spec.get('has_python_keys') else {} %}
    {% for key, key_spec in keys.items() %}
        {#- Most keys are unset, and a macro call costs more than the rest of this loop. -#}
        {% set is_unset = value.get(key) is none and 'default' not in key_spec and 'required' not in key_spec %}
        {% do validated.update({
            key: none if is_unset else wardcast.validate_value(value.get(key), key_spec, key_path ~ '.' ~ key)
        }) %}
    {% endfor %}
    {{ return(validated) }}
{% endmacro %}


{% macro list_non_null_keys(mapping) %}
    {{ return(mapping.items() | rejectattr(1, 'none') | map(attribute=0) | list) }}
{% endmacro %}


{% macro is_list(value) %}
    {{ return(value is sequence and value is not string and value is not mapping) }}
{% endmacro %}


{% macro has_type(value, spec) %}
    {% if spec.type == 'either' %}
        {% for option in spec.of if wardcast.has_type(value, option) %}
            {{ return(true) }}
        {% endfor %}
        {{ return(false) }}
    {% elif spec.type == 'list' %}
        {{ return(wardcast.is_list(value) or wardcast.has_type(value, spec.of)) }}
    {% elif spec.type == 'time' %}
        {{ return(wardcast.is_time(value | string)) }}
    {% endif %}
    {{ return({
        'number': value is integer or (value is float and value - value == 0),
        'integer': value is integer,
        'text': value is string and value in spec.get('choices', [value]),
        'boolean': value is boolean,
        'mapping': value is mapping,
        'named': value is mapping,
        'any': true,
    }[spec.type]) }}
{% endmacro %}


{#- Whether `text` is an ISO 8601 date or timestamp whose day exists in its month. -#}
{% macro is_time(text) %}
    {% set match = modules.re.fullmatch(
        '([12]\\d{3})-(0[1-9]|1[0-2])-(\\d\\d)([T ]([01]\\d|2[0-3])(:[0-5]\\d){1,2}(\\.\\d+)?(Z|[+-][01]\\d:[0-5]\\d)?)?', text
    ) %}
    {% set month_start = match and modules.datetime.date(match[1] | int, match[2] | int, 1) %}
    {{ return(
        match is not none and (month_start + modules.datetime.timedelta(match[3] | int - 1)).month == month_start.month
    ) }}
{% endmacro %}


{% macro format_type(spec) %}
    {% if spec.type == 'either' %}
        {% set options = [] %}
        {% for option in spec.of %}
            {% do options.append(wardcast.format_type(option)) %}
        {% endfor %}
        {{ return(options | join('; or ')) }}
    {% elif spec.type == 'list' %}
        {{ return(wardcast.format_type(spec.of) ~ ', or a list of those') }}
    {% elif 'choices' in spec %}
        {{ return('one of ' ~ spec.choices | join(', ')) }}
    {% elif spec.type == 'mapping' %}
        {{ return('a mapping of ' ~ spec['keys'] | join(', ') ~ (' and other settings' if spec.get('has_python_keys'))) }}
    {% endif %}
    {{ return({
        'number': 'a number',
        'integer': 'an integer',
        'text': 'text',
        'boolean': 'true or false',
        'time': 'a date or time such as 2024-01-31 08:00',
        'named': 'a mapping of names to settings',
    }[spec.type]) }}
{% endmacro %}


{#- Raises an error if `count` exceeds `limit`. docs/settings.md lists every limit. -#}
{% macro validate_limit(limit, count, key_path, unit_label) %}
    {% if count > limit %}
        {% do wardcast.raise_error(key_path ~ ' has {:,} {}. The limit is {:,}.'.format(count, unit_label, limit)) %}
    {% endif %}
{% endmacro %}


{#- Limits the serialized length of `value`, because nested lists can each pass their own limit and still be too large
    in total. Returns `value`. -#}
{% macro validate_size(value, key_path) %}
    {% do wardcast.validate_limit(500000, value | string | length, key_path, 'characters') %}
    {{ return(value) }}
{% endmacro %}
