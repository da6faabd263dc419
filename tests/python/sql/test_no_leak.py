"""No record that becomes available after the prediction time changes a feature.

Each seeded patient is written several times, with the same records up to the prediction and different later ones.
"""

import random

import pytest

from omop import BILLING, CONCEPTS, PROBLEM_LIST, SEPSIS, VENTILATION, Hospital, to_timestamp
from sql_builds import build_from_template

PATIENT_COUNT, FUTURE_COUNT, PREDICTION_HOUR = 60, 4, 24
RANGES = {
    "heart_rate": (50, 150),
    "systolic_line": (70, 180),
    "systolic_cuff": (70, 180),
    "creatinine": (1, 4),
    "bun": (10, 90),
    "pao2": (60, 200),
    "fio2": (21, 100),
    "urine_output": (0, 300),
    "gcs_eye": (1, 4),
    "gcs_verbal": (1, 5),
    "gcs_motor": (1, 6),
}
LABORATORY_VARIABLES = ["creatinine", "bun", "pao2"]
ONE_SECOND = 1 / 3600
SELECTOR = "+wardcast_features +wardcast_saps2"


def add_past_records(hospital, person_id, generator):
    previous_visit_id = hospital.add_visit(person_id, -2000, -1900)
    hospital.add_visit_detail(person_id, previous_visit_id, -2000, -1950)
    if generator.random() < 0.5:
        hospital.add_condition(person_id, SEPSIS, -2000, BILLING, visit_occurrence_id=previous_visit_id)
    hospital.add_procedure(person_id, VENTILATION, generator.choice([3, 20, PREDICTION_HOUR]))
    past_measurements = []
    for _ in range(60):
        variable, hours = generator.choice(list(RANGES)), generator.randrange(-8, PREDICTION_HOUR, 2)
        available_hours = (
            generator.choice([None, hours + 1, PREDICTION_HOUR]) if variable in LABORATORY_VARIABLES else None
        )
        hospital.add_measurement(
            person_id, variable, generator.randint(*RANGES[variable]), hours, available_hours
        )
        past_measurements.append((variable, hours))
    return past_measurements


def add_future_records(hospital, person_id, past_measurements, generator):
    def draw_later_hour():
        return PREDICTION_HOUR + generator.choice([ONE_SECOND, 1, 30, 500])

    end = generator.choice([None, draw_later_hour()])
    outcome = {
        "discharged_to_concept_id": generator.choice([0, 4216643]),
        "care_site_id": generator.randint(1, 9),
    }
    visit_id = hospital.add_visit(person_id, -5, end, **outcome)
    icu_end = generator.choice([None, draw_later_hour()])
    hospital.add_visit_detail(person_id, visit_id, 0, icu_end, care_site_id=1)
    hospital.add_visit_detail(
        person_id, visit_id, icu_end or draw_later_hour(), end, care_site_id=generator.randint(1, 9)
    )
    if generator.random() < 0.5:
        hospital.add_death(person_id, draw_later_hour())
    if generator.random() < 0.5:
        hospital.add_visit(person_id, end or draw_later_hour(), 900)

    for variable, hours in generator.sample(past_measurements, 10):
        # Earlier values are integers, so these are corrections and not duplicates.
        hospital.add_measurement(person_id, variable, RANGES[variable][0] + 0.5, hours, draw_later_hour())
    for variable in generator.choices(list(RANGES), k=10):
        value = generator.randint(*RANGES[variable])
        hospital.add_measurement(person_id, variable, value, draw_later_hour())
        hospital.add_measurement(
            person_id, variable, value, generator.randrange(1, PREDICTION_HOUR, 2), draw_later_hour()
        )
        hospital.add_measurement(
            person_id, variable, value, None, measurement_date=to_timestamp(PREDICTION_HOUR).date()
        )
    hospital.add_measurement(
        person_id, generator.choice(LABORATORY_VARIABLES), 25, PREDICTION_HOUR - 1 + ONE_SECOND
    )
    for _ in range(generator.randint(0, 2)):
        hospital.add_condition(
            person_id,
            SEPSIS,
            generator.choice([-5, 2]),
            BILLING,
            visit_occurrence_id=generator.choice([visit_id, None]),
        )
        hospital.add_condition(person_id, SEPSIS, draw_later_hour(), PROBLEM_LIST)
        hospital.add_procedure(person_id, VENTILATION, draw_later_hour())
        hospital.add_procedure(person_id, VENTILATION, 7, available_datetime=to_timestamp(draw_later_hour()))


@pytest.fixture(scope="module")
def built_project(tmp_path_factory):
    assert set(RANGES) <= set(CONCEPTS)
    hospital = Hospital()
    for patient_index in range(PATIENT_COUNT):
        for future_index in range(FUTURE_COUNT):
            person_id = hospital.add_person(person_id=patient_index * FUTURE_COUNT + future_index)
            past_measurements = add_past_records(hospital, person_id, random.Random(patient_index))
            if future_index:
                add_future_records(
                    hospital, person_id, past_measurements, random.Random(f"{patient_index} {future_index}")
                )
            else:
                hospital.add_visit_detail(
                    person_id, hospital.add_visit(person_id, -5, None), 0, None, care_site_id=1
                )
    directory = tmp_path_factory.mktemp("futures")
    study = {"window_before_hours": 6, "window_after_hours": PREDICTION_HOUR, "outcome": "hospital_death"}
    return build_from_template(
        directory, hospital.write_csv(directory / "omop"), SELECTOR, studies={"s": study}, coding_delay_days=0
    )


def count_versions_per_patient(project, table):
    return project.fetch_rows(
        f"""with people as (
            select person_id, list(feature_row order by feature_row) as feature_rows
            from (select episode_id, struct_pack(*columns(* exclude (episode_id))) as feature_row from {table})
            join episodes using (episode_id) where anchor_at = ? group by all
        ) select count(*), count(distinct feature_rows) from people group by person_id // {FUTURE_COUNT}""",
        to_timestamp(0),
    )


@pytest.mark.parametrize("table", ["features", "saps2"])
def test_features_do_not_depend_on_later_records(built_project, table):
    assert count_versions_per_patient(built_project, table) == [(FUTURE_COUNT, 1)] * PATIENT_COUNT


def test_untimed_features_depend_on_later_records(built_project):
    relation = "(from main_internal.wardcast_int_episode_aggregates where is_untimed)"
    untimed = count_versions_per_patient(built_project, relation)
    assert untimed == [(FUTURE_COUNT, FUTURE_COUNT)] * PATIENT_COUNT
    assert built_project.fetch_rows("select distinct label from episodes order by 1") == [(0,), (1,), (None,)]
