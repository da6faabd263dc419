with segments as (select * from {{ ref('wardcast_int_demo_segments') }})

select
    segment_id as visit_detail_id,
    person_id,
    if(is_icu, 32037, care_site_id) as visit_detail_concept_id, -- intensive care
    cast(entered_at as date) as visit_detail_start_date,
    entered_at as visit_detail_start_datetime,
    if(is_open, null, cast(left_at as date)) as visit_detail_end_date,
    if(is_open, null, left_at) as visit_detail_end_datetime,
    if(is_open, 32220, 32817) as visit_detail_type_concept_id, -- still a patient; EHR
    care_site_id,
    stay_id as visit_occurrence_id
from segments
