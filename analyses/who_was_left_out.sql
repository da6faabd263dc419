-- The number of episodes that each step removes, from all stays to each study's cohort.
select study, step, meaning, removed, remaining
from {{ ref('wardcast_attrition') }}
order by study, step
