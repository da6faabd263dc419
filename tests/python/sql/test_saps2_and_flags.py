"""SAPS II against its published points, and the audit's flags against injected faults."""

import random

import pytest

from omop import VENTILATION, Hospital
from sql_builds import build_from_template

LOW_RISK_ID, HIGH_RISK_ID = 10_001, 10_002


def add_saps2_patients(hospital):
    hospital.add_patient(person_columns={"person_id": LOW_RISK_ID, "year_of_birth": 1981})
    for variable, value in [
        ("heart_rate", 70),
        ("heart_rate", 119),
        ("pao2", 60),
        ("fio2", 100),
        ("bun", 27.9),
    ]:
        hospital.add_measurement(LOW_RISK_ID, variable, value)
    hospital.add_measurement(LOW_RISK_ID, "heart_rate", 30, hours=24.01)
    hospital.add_measurement(LOW_RISK_ID, "potassium", 7, hours=2, available_hours=49)

    hospital.add_patient(person_columns={"person_id": HIGH_RISK_ID, "year_of_birth": 1950})
    hospital.add_procedure(HIGH_RISK_ID, VENTILATION, 2)
    for variable, value in [
        ("heart_rate", 69),
        ("heart_rate", 160),
        ("systolic_cuff", 99),
        ("pao2", 100),
        ("fio2", 100),
        ("urine_output", 450),
        ("urine_output", 50),
        ("gcs_eye", 4),
        ("gcs_verbal", 4),
        ("gcs_motor", 6),
    ]:
        hospital.add_measurement(HIGH_RISK_ID, variable, value)


def add_faulty_measurements(hospital):
    """A third of the creatinine values are in another unit, and the third year has no lactate."""
    generator = random.Random(1)
    for year in range(4):
        for _ in range(60):
            person_id, start = hospital.add_person(), year * 365 * 24
            hospital.add_visit_detail(
                person_id, hospital.add_visit(person_id, start, start + 99), start, start + 50
            )
            hospital.add_measurement(person_id, "weight", generator.lognormvariate(4.3, 0.25), start + 1)
            hospital.add_measurement(
                person_id,
                "creatinine",
                generator.lognormvariate(0, 0.4) * generator.choice([1, 1, 88.4]),
                start + 1,
            )
            if year != 2:
                hospital.add_measurement(person_id, "lactate", generator.lognormvariate(0.5, 0.5), start + 1)


@pytest.fixture(scope="module")
def built_project(tmp_path_factory):
    hospital, directory = Hospital(), tmp_path_factory.mktemp("saps2_and_flags")
    add_saps2_patients(hospital)
    add_faulty_measurements(hospital)
    studies = {"s": {"window_after_hours": 48, "outcome": "hospital_death"}}
    select = "+wardcast_saps2 +wardcast_episodes +wardcast_variable_flags"
    return build_from_template(directory, hospital.write_csv(directory / "omop"), select, studies=studies)


def test_saps2_uses_worst_points_of_each_item_on_first_day(built_project):
    scores = built_project.fetch_frame("from saps2 join episodes using (episode_id)").set_index("person_id")
    assert scores.loc[LOW_RISK_ID, ["score", "missing_count"]].tolist() == [0, 11]
    items = ["age", "heart_rate", "systolic_pressure", "pao2_fio2", "urine_output", "gcs"]
    assert [scores.loc[HIGH_RISK_ID, f"{item}_points"] for item in items] == [15, 7, 5, 9, 4, 0]
    assert scores.loc[HIGH_RISK_ID, "score"] == 40
    assert scores.loc[HIGH_RISK_ID, "risk"] == pytest.approx(0.2474, abs=5e-5)
    assert scores.loc[HIGH_RISK_ID, "missing_items"].endswith("bilirubin, chronic_disease, admission")


def test_variable_flags_report_mixed_units_and_coverage_gap(built_project):
    assert built_project.fetch_rows(
        "select variable, flag, year from variable_flags order by variable, year"
    ) == [
        ("creatinine", "mixed_units", None),
        ("lactate", "vanishes", 2022),
        ("lactate", "appears", 2023),
    ]
