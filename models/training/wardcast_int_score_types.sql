-- Whether each supplied score is a risk or only a ranking, or the validation error if that is ambiguous.
{{ config(post_hook="{{ wardcast.raise_listed_errors(this) }}") }}

with ranges as (
    select
        study,
        score,
        key_name,
        declared_kind,
        count(distinct value) filter (where value not between 0 and 1) as outside_count,
        count(distinct value) filter (where value > 0 and value < 1) as fraction_count,
        'studies.' || study || '.scores.' || score as key_path
    from {{ ref('wardcast_int_score_rows') }}
    group by study, score, key_name, declared_kind
)

select
    study,
    score,
    key_name,
    coalesce(declared_kind, if(outside_count = 0, 'risk', 'score')) as kind,
    case
        when declared_kind = 'risk' and outside_count > 0
            then
                key_path || ' has kind risk, but some values are outside 0 to 1. '
                || 'List codes such as -1 in missing_codes, and divide percentages by 100. Then run dbt build.'
        when declared_kind is null and outside_count between 1 and 3 and fraction_count >= 10 * outside_count
            then
                key_path || ' looks like a risk, but has values outside 0 to 1 that look like codes. '
                || 'List codes such as -1 in missing_codes, or set kind: score. Then run dbt build.'
    end as validation_error
from ranges
