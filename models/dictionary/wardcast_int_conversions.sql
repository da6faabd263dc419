-- The source units that each measured variable accepts: value = (source - subtract) * multiply_by / divide_by.
{% set rows = [] %}
{% for name, entry in wardcast.get_dictionary().items() %}
{% for unit, conversion in entry.conversions.items() %}
{% do rows.append(dict(conversion, variable=name, from_unit=unit)) %}
{% endfor %}
{% endfor %}

with variables as (
    select * from {{ ref('wardcast_variables') }}
    where variable_group in ('vital', 'laboratory')
),

built_in as (
    {{ wardcast.select_built_in('conversions') }}
),

units as (select * from {{ ref('wardcast_int_unit_names') }}),

custom as (
    {{ wardcast.select_literal_rows(rows, {
        'variable': 'string', 'from_unit': 'string',
        'subtract': 'double', 'multiply_by': 'double', 'divide_by': 'double',
    }) }}
),

all_conversions as (
    select
        variable, unit as from_unit, 0 as subtract, 1 as multiply_by, 1 as divide_by,
        true as is_assumable, 1 as precedence
    from variables
    union all
    select variable, from_unit, subtract, multiply_by, divide_by, true as is_assumable, 2 as precedence from custom
    union all
    select variable, from_unit, subtract, multiply_by, divide_by, is_assumable, 3 as precedence from built_in
)

select
    all_conversions.variable,
    units.unit as from_unit,
    min_by(all_conversions.subtract, all_conversions.precedence) as subtract,
    min_by(all_conversions.multiply_by, all_conversions.precedence) as multiply_by,
    min_by(all_conversions.divide_by, all_conversions.precedence) as divide_by,
    bool_or(all_conversions.is_assumable) as is_assumable,
    coalesce(bool_or(units.unit = site_units.unit), false) as is_site_unit
from all_conversions
inner join variables on all_conversions.variable = variables.variable
inner join units on {{ wardcast.normalize_unit('all_conversions.from_unit') }} = units.spelling
left join units as site_units on {{ wardcast.normalize_unit('variables.site_unit') }} = site_units.spelling
group by all
