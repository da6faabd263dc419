{#- A post-hook that raises an error for malformed CSV lines, ambiguous values or other parse errors in `relation`. With
    `allows_invalid_rows`, a limited number of invalid rows is accepted and counted in the ledger. In the other tables,
    one dropped row could change a label. -#}
{% macro validate_source_rows(relation, allows_invalid_rows=false) %}
    {% if execute %}
        {% do wardcast.validate_csv_lines() if wardcast.is_on_duckdb() %}
        {% set messages = {
            'ambiguous_date': 'dates whose order of day and month, or century, is ambiguous. '
                ~ 'Set date_format to match them, such as "%d/%m/%Y" or "%d-%b-%y"',
            'ambiguous_number': 'numbers whose separator may mark decimals or thousands. Set decimal_mark to "." or ","',
            'date': 'values that are not dates. Write them as 2024-01-31 08:00:00, or set date_format',
            'quote': 'an unterminated quote that runs on over later rows. Export the file again, with quotes doubled',
            'id': 'values that are not 64-bit integers, or that have lost precision. Export them again as integers',
            'number': 'values that are not numbers',
        } %}
        {% for file, parse_error, error_count in run_query(
            'select parse_error_file, parse_error, count(*) from ' ~ relation
            ~ ' where parse_error is not null group by all order by 3 desc, 1, 2'
        ) %}
            {% set row_count = run_query('select count(*) from ' ~ relation)[0][0] %}
            {% set error_type, column = parse_error.split(':', 1) %}
            {% set is_within_tolerance = error_count * 2 <= row_count
                and (error_type == 'number' or error_count <= 10 or error_count * 100 <= row_count) %}
            {% if error_type.startswith(('ambiguous', 'quote')) or not (allows_invalid_rows and is_within_tolerance) %}
                {% do wardcast.raise_error(
                    file ~ ', column ' ~ column ~ ': ' ~ error_count ~ ' row(s) have ' ~ messages[error_type] ~ '.'
                ) %}
            {% endif %}
        {% endfor %}
    {% endif %}
{% endmacro %}


{% macro validate_csv_lines() %}
    {% if run_query("from duckdb_tables() where temporary and table_name = 'reject_errors'") %}
        {% for file, error_type, line_count, first_line in run_query(
            'select file_path, lower(error_type::varchar), count(distinct line), min(line) from reject_errors '
            ~ 'join reject_scans using (scan_id, file_id) where not regexp_full_match(csv_line, \'\\s*\') group by all order by 1, 4'
        ) %}
            {% do wardcast.raise_error(
                file ~ ' has ' ~ line_count ~ ' broken line(s), first at line ' ~ first_line ~ ' (' ~ error_type ~ '). '
                ~ ('Set source_encoding, or save it as UTF-8.' if 'encoding' in error_type
                    else 'It may be cut off or wrongly quoted: export it again.')
            ) %}
        {% endfor %}
    {% endif %}
{% endmacro %}
