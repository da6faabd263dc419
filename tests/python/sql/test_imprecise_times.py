"""Times that are padded, mistyped or missing neither leak nor change a label."""

import pytest

from omop import BILLING, PROBLEM_LIST, SEPSIS, VENTILATION, Cases, Hospital, to_timestamp
from sql_builds import AUDIT_SELECTOR, build_sql

MIDNIGHT = 15.5
SURGERY, CULTURE = 4301351, 2_000_000_001
DEATH = {"window_after_hours": 24, "outcome": "hospital_death"}
STUDIES = {
    "death": DEATH,
    "icu": DEATH | {"outcome": "icu_death"},
    "month": DEATH | {"outcome": {"death_within_days": 30}},
    "lactate": DEATH | {"anchor": {"value": "lactate", "over": 4}, "window_after_hours": 1},
    "last_ward": DEATH | {"eligibility": {"care_sites": 9}},
    "early": DEATH | {"window_before_hours": 24, "window_after_hours": 6},
    "return": {
        "anchor": "hospital_discharge",
        "window_before_hours": 500,
        "outcome": {"readmission_within_days": 9},
    },
}
DICTIONARY = {"culture": {"group": "event", "concepts": CULTURE, "turnaround_minutes": 2880}}
WARD = {"visit_detail_concept_id": 9201}


@pytest.fixture(scope="module")
def cases():
    hospital, person_ids = Hospital(), {}

    def add_case(case, with_stay=True, **columns):
        person_ids[case] = hospital.add_patient(**columns) if with_stay else hospital.add_person()
        return person_ids[case]

    hospital.add_measurement(add_case("timed"), "creatinine", 1)
    for day in range(10):
        hospital.add_measurement(person_ids["timed"], "creatinine", 2, hours=MIDNIGHT + 24 * day)
    person_id = add_case("padded_times")
    for hours in [MIDNIGHT - 24, 0, 240]:
        hospital.add_condition(person_id, SEPSIS, hours, PROBLEM_LIST)
    hospital.add_procedure(person_id, 2788038, 1)
    hospital.add_procedure(person_id, CULTURE, None, procedure_date=to_timestamp(0).date())
    hospital.add_measurement(person_id, "lactate", 1, hours=23.9, available_datetime="1900-01-01 00:00:00")
    # One procedure on a later day shows that this source dates procedures by when they are performed.
    hospital.add_procedure(add_case("late_culture"), CULTURE, None, procedure_date=to_timestamp(72).date())
    person_id = add_case("urine_by_day")
    for _ in range(4):
        hospital.add_measurement(
            person_id, "urine_output", 300, None, measurement_date=to_timestamp(24).date()
        )

    hospital.add_death(add_case("midnight_discharge", end=MIDNIGHT + 240), MIDNIGHT + 254)
    hospital.add_death(add_case("undated_death"), None)
    hospital.add_death(
        add_case("placeholder_death"),
        None,
        death_datetime="0001-01-01 00:00:00",
        death_date=to_timestamp(240).date(),
    )
    add_case("never_ends", visit_end_datetime="9999-12-31 00:00:00")
    add_case("ends_in_2099", visit_end_datetime="2099-12-31 10:00:00")
    hospital.add_visit(add_case("a_second_apart"), 240 + 1 / 3600, 300, discharged_to_concept_id=4216643)
    person_id = add_case("same_day_transfer", end=None, visit_end_date=to_timestamp(240).date())
    hospital.add_visit(person_id, 245, 300, discharged_to_concept_id=4216643)

    person_id = add_case("ward_death", with_stay=False)
    visit_id = hospital.add_visit(person_id, 0, None, visit_end_date=to_timestamp(96).date(), care_site_id=9)
    hospital.add_visit_detail(person_id, visit_id, 0, 96, care_site_id=1)
    hospital.add_visit_detail(person_id, visit_id, 96, 106, **WARD)
    hospital.add_death(person_id, None, death_date=to_timestamp(96).date())

    person_id = add_case("unclosed_icu", with_stay=False)
    visit_id = hospital.add_visit(person_id)
    hospital.add_visit_detail(person_id, visit_id, 0, None)
    hospital.add_visit_detail(person_id, visit_id, 10, 240, **WARD)

    person_id = add_case("unclosed_visit", discharged_to_concept_id=4216643)
    hospital.add_visit(person_id, -9000, None)
    hospital.add_measurement(person_id, "lactate", 5)
    hospital.add_condition(person_id, SEPSIS, -9500, BILLING)

    person_id = add_case("dated_transfer", with_stay=False)
    visit_id = hospital.add_visit(person_id)
    hospital.add_visit_detail(
        person_id, visit_id, 0, None, care_site_id=2, visit_detail_end_date=to_timestamp(24).date(), **WARD
    )
    hospital.add_visit_detail(
        person_id, visit_id, None, 200, care_site_id=1, visit_detail_start_date=to_timestamp(24).date()
    )
    hospital.add_measurement(person_id, "lactate", 5, hours=MIDNIGHT + 1)

    person_id = add_case("three_visits")
    hospital.add_visit(person_id, -74, -50)
    hospital.add_visit(person_id, -50, 0)
    hospital.add_visit(person_id, -78, -75, visit_concept_id=9203)
    hospital.add_procedure(person_id, SURGERY, -2)
    hospital.add_procedure(person_id, VENTILATION, 1)
    for hours in range(1, 7):
        hospital.add_measurement(person_id, "urine_output", 100, hours)
    hospital.add_visit(add_case("latest", with_stay=False), 2000, 2100)
    return Cases(hospital, person_ids)


@pytest.fixture(scope="module")
def built_project(cases, tmp_path_factory):
    directory = tmp_path_factory.mktemp("imprecise")
    return build_sql(
        directory,
        cases.hospital.write_csv(directory / "omop"),
        AUDIT_SELECTOR,
        studies=STUDIES,
        dictionary=DICTIONARY,
    )


@pytest.mark.parametrize(
    ("case", "study", "expected"),
    [
        ("midnight_discharge", "death", "1"),
        ("undated_death", "death", "death_date_unknown"),
        ("placeholder_death", "death", "1"),
        ("ends_in_2099", "death", "still_in_hospital"),
        ("never_ends", "death", "still_in_hospital"),
        ("a_second_apart", "death", "1"),
        ("same_day_transfer", "death", "1"),
        ("ward_death", "death", "1"),
        ("ward_death", "icu", "0"),
        ("ward_death", "last_ward", "other_care_site"),
        ("unclosed_icu", "icu", "left_icu_before_prediction"),
        ("unclosed_visit", "lactate", "1"),
    ],
)
def test_episode_has_expected_label_or_reason(built_project, cases, case, study, expected):
    assert built_project.get_labels(study, cases.person_ids[case]) == [expected]


@pytest.mark.parametrize(
    ("case", "study", "feature", "expected"),
    [
        ("timed", "death", "creatinine max", 1),
        ("padded_times", "death", "sepsis", None),
        ("padded_times", "return", "sepsis", None),
        ("padded_times", "death", "ventilation", None),
        ("padded_times", "death", "culture", None),
        ("padded_times", "return", "culture count", 1),
        ("padded_times", "death", "lactate", None),
        ("urine_by_day", "return", "urine_output total", 1200),
        ("unclosed_visit", "death", "sepsis history_count", 1),
        ("dated_transfer", "lactate", "site is_site 2", 1),
        ("three_visits", "death", "hours_in_hospital", 74),
        ("three_visits", "death", "prior_admissions", 0),
    ],
)
def test_feature_has_expected_value(built_project, cases, case, study, feature, expected):
    assert built_project.get_feature(study, cases.person_ids[case], feature) == expected


def test_saps2_uses_separate_emergency_visit_and_ignores_urine_gap_before_anchor(built_project, cases):
    query = """select admission_points, urine_output_points from saps2 join episodes using (study, episode_id)
        where person_id = ? and study = 'early'"""
    assert built_project.fetch_rows(query, cases.person_ids["three_visits"]) == [(8, 0)]


def test_future_date_does_not_set_data_ends_at(built_project):
    assert built_project.fetch_value("select distinct data_ends_at from studies") == to_timestamp(2100)
