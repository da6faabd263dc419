{#- The union of `partitions` as the typed `columns`, which read_omop_table describes. Without a partition, the query
    returns no rows. -#}
{% macro select_typed_rows(partitions, columns) -%}
    {%- for partition in partitions or [none] %}
    {{ 'union all' if not loop.first }}
    {{ wardcast.select_typed_partition(partition, columns) }}
    {%- endfor %}
{%- endmacro %}


{% macro select_typed_partition(partition, columns) -%}
    {%- set raw_columns, parsed_columns, selected_columns, typed_columns = {}, {}, {}, {} -%}
    {%- set zoned_conditions, naive_conditions = ['false'], ['false'] -%}
    {%- set parse_checks, parsed_text_sources = [], [] -%}
    {%- for name, logical_type, source_names in columns -%}
        {%- set present_names = source_names | select('in', partition.columns if partition else []) | list -%}
        {%- if partition and logical_type.endswith('!') and not present_names -%}
            {%- do wardcast.raise_error(
                partition.label ~ ' has no column ' ~ source_names | join(' or ') ~ '. Add or rename that column.'
            ) -%}
        {%- endif -%}
        {%- set logical_type = logical_type.rstrip('!') -%}
        {%- set inputs = [] -%}
        {%- for source_name in (present_names if logical_type == 'timestamp' else present_names[:1]) -%}
            {%- if partition.columns[source_name] is none -%}
                {%- do wardcast.raise_error(
                    partition.label ~ ' has two columns named ' ~ source_name ~ '. Remove one.'
                ) -%}
            {%- endif -%}
            {%- set column, sql_type = partition.columns[source_name] -%}
            {%- set alias = name ~ '_raw' ~ loop.index -%}
            {%- set is_text = sql_type == 'VARCHAR' or sql_type.startswith('ENUM') -%}
            {%- do raw_columns.update({
                alias: "nullif(" ~ wardcast.trim_whitespace("cast(" ~ column ~ " as string)") ~ ", '')"
                    if is_text else column
            }) -%}
            {%- do parsed_text_sources.append(source_name) if is_text and logical_type not in ('text', 'bound') -%}
            {%- set inferred_format = partition.get('formats', {}).get(source_name, {}) -%}
            {%- do inputs.append({
                'sql': alias, 'type': 'VARCHAR' if is_text else sql_type, 'source': source_name,
                'date_formats': inferred_format.get('date_formats', []),
                'decimal_mark': inferred_format.get('decimal_mark', '.'),
            }) -%}
        {%- endfor -%}
        {%- set input = inputs | first -%}

        {%- if logical_type == 'text' -%}
            {%- do typed_columns.update({name: 'cast(' ~ (input.sql if present_names else 'null') ~ ' as string)'}) -%}
        {%- elif logical_type == 'timestamp' and not present_names -%}
            {%- do typed_columns.update(wardcast.stage_absent_timestamp(name)) -%}
        {%- elif not present_names -%}
            {%- set sql_type = {'id': 'bigint', 'date': 'date'}.get(logical_type, 'double') -%}
            {%- do typed_columns.update(
                {name ~ '_operator': 'cast(null as string)'} if logical_type in ('number', 'bound') else {}
            ) -%}
            {%- do typed_columns.update({name: 'cast(null as ' ~ sql_type ~ ')'}) -%}
        {%- elif logical_type == 'timestamp' -%}
            {%- set parsed_inputs = [] -%}
            {%- for input in inputs -%}
                {%- do parsed_inputs.append(wardcast.read_time(input.sql, input.type, input.date_formats)) -%}
            {%- endfor -%}
            {%- set expressions = wardcast.stage_timestamp(name, inputs, parsed_inputs) -%}
            {%- do parsed_columns.update(expressions.parsed) -%}
            {%- do selected_columns.update(expressions.selected) -%}
            {%- do typed_columns.update(expressions.typed) -%}
            {%- set wall_time, instant = name ~ '_wall_time', name ~ '_instant' -%}
            {%- do zoned_conditions.append(instant ~ ' is not null') -%}
            {%- do naive_conditions.append('(' ~ instant ~ ' is null and ' ~ wall_time ~ ' is not null)') -%}
            {%- for input in inputs if not wardcast.is_always_parsable(logical_type, input.type) -%}
                {%- do parse_checks.append((input, wall_time, 'date')) -%}
            {%- endfor -%}
        {%- else -%}
            {%- if logical_type == 'id' -%}
                {%- set value = wardcast.read_id(input.sql, input.type) -%}
            {%- elif logical_type == 'date' -%}
                {%- set value = 'cast(' ~ wardcast.read_time(input.sql, input.type, input.date_formats)[0]
                    ~ ' as date)' -%}
            {%- else -%}
                {%- set decimal_mark = wardcast.get_site_setting('decimal_mark') or input.decimal_mark -%}
                {%- set value = wardcast.read_number(input.sql, input.type, decimal_mark) -%}
                {%- set operator = wardcast.read_operator(input.sql)
                    if input.type == 'VARCHAR' else 'cast(null as string)' -%}
                {%- if logical_type == 'bound' -%}
                    {%- set value = 'case when ' ~ operator ~ ' is not null then ' ~ value ~ ' end' -%}
                {%- endif -%}
                {%- do typed_columns.update({name ~ '_operator': operator}) -%}
            {%- endif -%}
            {%- do parsed_columns.update({name ~ '_parsed': value}) -%}
            {%- do typed_columns.update({name: name ~ '_parsed'}) -%}
            {%- if input.source == 'birth_datetime'
                and '%y' in input.date_formats | join ~ wardcast.get_site_setting('date_format') -%}
                {%- do typed_columns.update({name: wardcast.correct_century(name ~ '_parsed', 'birth_year_parsed')}) -%}
            {%- endif -%}
            {%- if not wardcast.is_always_parsable(logical_type, input.type) -%}
                {%- do parse_checks.append((input, name ~ '_parsed', logical_type)) -%}
            {%- endif -%}
        {%- endif -%}
    {%- endfor %}
    select {{ wardcast.get_text_parsing_marker() if parsed_text_sources }}
        {{ wardcast.format_select_list(typed_columns) }},
        {{ zoned_conditions | join(' or ') }} as has_zoned_time,
        {{ naive_conditions | join(' or ') }} as has_naive_time,
        parse_error,
        case when parse_error is not null then source_file end as parse_error_file
    from (
        select *, coalesce(quote_error, {{ wardcast.select_first_parse_error(parse_checks) }}) as parse_error
        from (
            select *{{ ', ' ~ wardcast.format_select_list(selected_columns) if selected_columns }}
            from (select *{{ ', ' ~ wardcast.format_select_list(parsed_columns) if parsed_columns }} from (
                select {{ wardcast.format_select_list(dict(
                    raw_columns,
                    source_file=partition.file if partition else "''",
                    quote_error=wardcast.detect_unterminated_quote(partition)
                )) }}
                {{ 'from ' ~ partition['from'] if partition }}
            ) as raw_rows
            {%- if not partition %}
            where false
            {%- elif parsed_text_sources %}
            {#- Skip rows in which every field is empty, as spreadsheets export them. #}
            where {{ raw_columns | join(' is not null or ') }} is not null
            {%- endif %}
            ) as parsed_rows
        ) as selected_rows
    ) as validated_rows
{%- endmacro %}


{% macro format_select_list(expressions) -%}
    {%- for name, expression in expressions.items() -%}
        {{ expression }} as {{ name }}{{ ',\n        ' if not loop.last }}
    {%- endfor -%}
{%- endmacro %}


{#- "<error type>:<column>" for the first non-null input that failed to parse. It never includes the value. Each of
    `parse_checks` is (input, parsed expression, logical type). -#}
{% macro select_first_parse_error(parse_checks) -%}
    {%- set ambiguous_patterns = {
        'date': '\\d\\d?([-/.]\\d\\d?[-/.]\\d\\d.*|[-/. ]?[A-Za-z]{3,9}[-/. ]?\\d\\d([ :].*)?)',
        'number': '[-<>=≤≥ ]*\\d*([.,]\\d+)+',
    } -%}
    case
        when false then cast(null as string)
        {%- for input, value, logical_type in parse_checks %}
        when {{ input.sql }} is not null and {{ value }} is null
            {%- if logical_type == 'number' %} and not {{ wardcast.matches_regex('cast(' ~ input.sql ~ ' as string)', '(?i)#?n/?a|null|none') }}{% endif %} then
            {%- if logical_type in ambiguous_patterns %}
            case
                when {{ wardcast.matches_regex('cast(' ~ input.sql ~ ' as string)', ambiguous_patterns[logical_type]) }} then 'ambiguous_{{ logical_type }}'
                else '{{ logical_type }}'
            end
            {%- else %} '{{ logical_type }}'{% endif %} || {{ wardcast.quote_literal(':' ~ input.source) }}
        {%- endfor %}
    end
{%- endmacro %}


{#- Two unescaped quotes merge all the rows between them into one field. Such a field is detected by its delimiter
    count, which equals that of one full row per newline. -#}
{% macro detect_unterminated_quote(partition) -%}
    case
        when false then cast(null as string)
        {%- for name, column in (partition.get('formats', {}) if partition else {}).items() if column.is_free_text %}
        when contains({{ column.sql_name }}, chr(10)) and len(split({{ column.sql_name }}, '{{ partition.delimiter }}')) - 1
            = (len(split({{ column.sql_name }}, chr(10))) - 1) * {{ partition.column_count - 1 }} then 'quote:{{ name }}'
        {%- endfor %}
    end
{%- endmacro %}
