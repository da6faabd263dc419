-- Synthetic patients, as a substitute for a warehouse's tables. Mortality increases with `pulse`.
select
    patient_id,
    timestamp '2024-01-01 09:30' + to_days(cast(patient_id as integer)) as admitted_at,
    60 + patient_id * 7 % 61 as pulse,
    pulse + patient_id * 13 % 47 > 130 as died
from range(300) as ids (patient_id)
