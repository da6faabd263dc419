{#- The setting time_padding as rows of source_table and minute. An empty list produces one row with a null minute. -#}
{% macro get_time_padding_overrides() %}
    {% set rows = [] %}
    {% for table, times in wardcast.get_site_setting('time_padding').items() if times is not none %}
        {% for time in times | unique %}
            {% set match = modules.re.fullmatch('([01]\\d|2[0-3]):([0-5]\\d)', time | string) %}
            {% if not match %}
                {% do wardcast.raise_error(
                    'time_padding.' ~ table ~ ' must list times of day in quotes, such as "12:00", not ' ~ time ~ '.'
                ) %}
            {% endif %}
            {% do rows.append({'source_table': table, 'minute': match[1] | int * 60 + match[2] | int}) %}
        {% else %}
            {% do rows.append({'source_table': table}) %}
        {% endfor %}
    {% endfor %}
    {{ return(rows) }}
{% endmacro %}
