"""Open stays, nested and duplicate visits, and deaths recorded in several ways. One hospital, built once."""

import pytest

from omop import BILLING, SEPSIS, Cases, Hospital, to_timestamp
from sql_builds import AUDIT_SELECTOR, build_from_template

STILL_A_PATIENT, DIED, EXPIRED, HOME = 32220, 4216643, 32218, 8536
ICU, EMERGENCY, OUTPATIENT, CLAIM = 32037, 9203, 9202, 32810
ADMISSION_DESCENDANT, ICU_DESCENDANT, DEATH_DESCENDANT = range(2_000_000_001, 2_000_000_004)
WARD = {"visit_detail_concept_id": 9201}
EXTRACT_HOUR = 5000
DEATH = {"window_after_hours": 24, "outcome": "hospital_death"}
STUDIES = {
    "death": DEATH,
    "admission": DEATH | {"anchor": "hospital_admission"},
    "every": DEATH | {"anchor": "every_icu_admission"},
    "icu": DEATH | {"outcome": "icu_death"},
    "month": DEATH | {"outcome": {"death_within_days": 30}},
    "long": DEATH | {"anchor": "hospital_admission", "outcome": {"stay_over_days": 7}},
    "return": {
        "anchor": "hospital_discharge",
        "window_before_hours": 72,
        "outcome": {"readmission_within_days": 30},
    },
}


def get_visit_dates(start, end):
    return {"visit_start_date": to_timestamp(start).date(), "visit_end_date": to_timestamp(end).date()}


@pytest.fixture(scope="module")
def cases():
    hospital, person_ids = Hospital(), {}

    def add_person(case, **columns):
        person_ids[case] = hospital.add_person(**columns)
        return person_ids[case]

    def add_patient(case, **columns):
        person_ids[case] = hospital.add_patient(**columns)
        return person_ids[case]

    for ancestor, descendant in [
        (9201, ADMISSION_DESCENDANT),
        (ICU, ICU_DESCENDANT),
        (DIED, DEATH_DESCENDANT),
    ]:
        hospital.add_row("concept_ancestor", ancestor_concept_id=ancestor, descendant_concept_id=descendant)
    person_id = add_person("descendants")
    visit_id = hospital.add_visit(
        person_id, visit_concept_id=ADMISSION_DESCENDANT, discharged_to_concept_id=DEATH_DESCENDANT
    )
    hospital.add_visit_detail(person_id, visit_id, 5, visit_detail_concept_id=ICU_DESCENDANT)

    add_patient("marked_by_discharge_code", discharged_to_concept_id=STILL_A_PATIENT)
    add_patient("detail_ends_with_marked_visit", end=900, icu_end=900, visit_type_concept_id=STILL_A_PATIENT)
    person_id, start = add_person("detail_dated_at_extract"), EXTRACT_HOUR - 400
    visit_id = hospital.add_visit(person_id, start, None)
    hospital.add_visit_detail(
        person_id, visit_id, start, None, visit_detail_end_date=to_timestamp(EXTRACT_HOUR).date()
    )
    for index in range(3):
        person_id, start = add_person(f"ends_at_extract_{index}"), EXTRACT_HOUR - 100 * (index + 1)
        hospital.add_visit_detail(
            person_id, hospital.add_visit(person_id, start, EXTRACT_HOUR - index / 60), start, EXTRACT_HOUR
        )
    for case, end, record_type in [
        ("nested_in_marked", 900, STILL_A_PATIENT),
        ("nested_in_unclosed", None, 0),
    ]:
        hospital.add_visit(add_person(case), 0, end, visit_type_concept_id=record_type)
        hospital.add_visit(person_ids[case], 100, 200, visit_concept_id=ICU)
    for case, record_hour in [("open_emergency", 30), ("unclosed_emergency", 2000)]:
        hospital.add_visit(add_person(case), 0, None, visit_concept_id=EMERGENCY)
        hospital.add_measurement(person_ids[case], "heart_rate", 80, record_hour)
    person_id = add_person("detail_without_visit_id")
    hospital.add_visit(person_id, -500, -400)
    hospital.add_visit(person_id, discharged_to_concept_id=DIED)
    hospital.add_visit_detail(person_id, None)
    add_patient("open_icu_detail", icu_end=None, discharged_to_concept_id=DIED)

    person_id = add_person("claim_copy")
    hospital.add_visit(person_id, 0, 170, discharged_to_concept_id=HOME)
    hospital.add_visit(person_id, None, None, visit_type_concept_id=CLAIM, **get_visit_dates(0, 170))
    hospital.add_visit(person_id, 180, 300)
    person_id = add_patient("placeholder_start")
    hospital.add_visit(person_id, None, 600, visit_start_date="1900-01-01", discharged_to_concept_id=DIED)
    add_patient(
        "start_before_birth",
        visit_start_datetime="1930-05-05 10:00:00",
        visit_start_date=to_timestamp(0).date(),
    )
    hospital.add_visit(
        add_patient("overnight_emergency"),
        None,
        None,
        visit_concept_id=EMERGENCY,
        **get_visit_dates(400, 424),
    )

    add_patient("expired", discharged_to_concept_id=EXPIRED)
    add_patient("in_person_table", person_columns={"death_datetime": to_timestamp(240)})
    person_id = add_patient("died_in_emergency")
    hospital.add_visit(person_id, 400, 402, visit_concept_id=EMERGENCY, discharged_to_concept_id=DIED)
    hospital.add_death(add_patient("end_of_day"), None, death_datetime=f"{to_timestamp(240).date()} 23:59:59")
    hospital.add_death(
        add_patient("epoch"), None, death_datetime="1970-01-01 00:00:00", death_date=to_timestamp(240).date()
    )
    person_id = add_patient("donor", end=20, icu_end=20, discharged_to_concept_id=DIED)
    hospital.add_visit_detail(
        person_id, hospital.add_visit(person_id, 20.01, 90, discharged_to_concept_id=DIED), 20.01, 90
    )
    person_id = add_patient("donor_after_prediction", discharged_to_concept_id=DIED)
    hospital.add_visit(person_id, 240, None)
    for case, death_hours in [
        ("wrong_year", [240 - 24 * 365, 240]),
        ("wrong_day", [48, 500]),
        ("two_dates_in_horizon", [400, 600]),
        ("two_dates_across_horizon", [400, 900]),
    ]:
        add_patient(case)
        for hours in death_hours:
            hospital.add_death(person_ids[case], hours)
    hospital.add_visit(add_patient("admitted_after_death", discharged_to_concept_id=DIED), 2000, 2100)
    person_id = add_patient("died_twice", discharged_to_concept_id=DIED)
    hospital.add_visit_detail(
        person_id, hospital.add_visit(person_id, 2000, 2100, discharged_to_concept_id=DIED), 2000, 2100
    )

    person_id = add_person("ward_on_the_last_day")
    visit_id = hospital.add_visit(person_id, 0, 105, discharged_to_concept_id=DIED)
    hospital.add_visit_detail(person_id, visit_id, 0, None, visit_detail_end_date=to_timestamp(100).date())
    hospital.add_visit_detail(person_id, visit_id, 100, 105, **WARD)
    hospital.add_death(add_patient("discharged_alive_later", end=150, discharged_to_concept_id=HOME), 72)
    hospital.add_death(add_patient("closed_days_later", end=150), 72)
    hospital.add_death(add_patient("closed_weeks_later", end=400), 72)
    hospital.add_visit(
        add_patient("two_coded_visits", end=30, discharged_to_concept_id=DIED),
        30,
        240,
        discharged_to_concept_id=DIED,
    )
    person_id = add_person("coded_on_detail")
    hospital.add_visit_detail(person_id, hospital.add_visit(person_id), discharged_to_concept_id=DIED)
    person_id = add_patient("after_unclosed_emergency", discharged_to_concept_id=DIED)
    hospital.add_visit(person_id, -5, None, visit_concept_id=EMERGENCY)
    hospital.add_measurement(person_id, "heart_rate", 80, 30)
    person_id = add_person("detail_just_before_visit")
    hospital.add_visit(person_id)
    hospital.add_visit_detail(person_id, None, -0.2)
    person_id = add_patient("billed_in_emergency", end=400, icu_end=5)
    emergency_visit_id = hospital.add_visit(person_id, -3, 0, visit_concept_id=EMERGENCY)
    hospital.add_visit_detail(person_id, None, 300, 390)
    hospital.add_condition(person_id, SEPSIS, -3, BILLING, visit_occurrence_id=emergency_visit_id)
    add_patient("discharge_recorded_late", end=103, icu_end=100, discharged_to_concept_id=DIED)
    return Cases(hospital, person_ids)


@pytest.fixture(scope="module")
def source(cases, tmp_path_factory):
    return cases.hospital.write_csv(tmp_path_factory.mktemp("stays_and_deaths") / "omop")


@pytest.fixture(scope="module")
def built_project(source):
    return build_from_template(
        source.parent, source, AUDIT_SELECTOR, studies=STUDIES, data_ends_at=str(to_timestamp(EXTRACT_HOUR))
    )


@pytest.mark.parametrize(
    ("case", "study", "expected"),
    [
        ("descendants", "death", ["1"]),
        ("marked_by_discharge_code", "death", ["still_in_hospital"]),
        ("ends_at_extract_0", "death", ["still_in_hospital"]),
        ("ends_at_extract_0", "icu", ["still_in_icu"]),
        ("detail_ends_with_marked_visit", "icu", ["still_in_icu"]),
        ("detail_dated_at_extract", "icu", ["still_in_icu"]),
        ("ends_at_extract_0", "return", []),
        ("ends_at_extract_2", "long", ["1"]),
        ("nested_in_marked", "death", ["still_in_hospital"]),
        ("nested_in_marked", "return", []),
        ("nested_in_unclosed", "death", ["still_in_hospital"]),
        ("open_emergency", "admission", ["still_in_hospital"]),
        ("unclosed_emergency", "admission", []),
        ("detail_without_visit_id", "death", ["1"]),
        ("open_icu_detail", "icu", ["1"]),
        ("claim_copy", "long", ["1", "0"]),
        ("claim_copy", "return", ["1", "0"]),
        ("placeholder_start", "death", ["0"]),
        ("placeholder_start", "month", ["1"]),
        ("placeholder_start", "return", ["outcome_time_imprecise"]),
        ("start_before_birth", "long", ["1"]),
        ("overnight_emergency", "return", ["outcome_time_imprecise"]),
        ("expired", "death", ["1"]),
        ("in_person_table", "death", ["1"]),
        ("in_person_table", "return", ["died_before_prediction"]),
        ("died_in_emergency", "death", ["0"]),
        ("died_in_emergency", "month", ["1"]),
        ("end_of_day", "death", ["1"]),
        ("epoch", "death", ["1"]),
        ("donor", "death", ["died_before_prediction"] * 2),
        ("donor_after_prediction", "admission", ["1", "died_before_prediction"]),
        ("wrong_year", "death", ["1"]),
        ("wrong_day", "death", ["0"]),
        ("two_dates_in_horizon", "month", ["1"]),
        ("two_dates_across_horizon", "month", ["outcome_time_imprecise"]),
        ("admitted_after_death", "death", ["death_disputed"]),
        ("died_twice", "death", ["death_disputed", "1"]),
        ("ward_on_the_last_day", "icu", ["0"]),
        ("discharged_alive_later", "death", ["death_disputed"]),
        ("closed_days_later", "death", ["1"]),
        ("closed_weeks_later", "death", ["death_disputed"]),
        ("two_coded_visits", "death", ["1"]),
        ("coded_on_detail", "death", ["1"]),
        ("after_unclosed_emergency", "death", ["1"]),
        ("detail_just_before_visit", "death", ["0"]),
        ("discharge_recorded_late", "icu", ["1"]),
    ],
)
def test_episode_has_expected_label_or_reason(built_project, cases, case, study, expected):
    assert built_project.get_labels(study, cases.person_ids[case]) == expected


def test_hours_in_hospital_of_nested_visit_count_from_open_admission(built_project, cases):
    assert (
        built_project.get_feature("death", cases.person_ids["nested_in_marked"], "hours_in_hospital") == 100
    )


def test_billing_code_of_emergency_visit_is_no_feature_of_same_stay(built_project, cases):
    assert built_project.get_labels("every", cases.person_ids["billed_in_emergency"]) == ["0", "0"]
    assert built_project.get_feature("every", cases.person_ids["billed_in_emergency"], "sepsis") is None


def test_stay_with_duplicate_claim_keeps_exact_timestamps(built_project, cases):
    query = """select stay_started_at, stay_ended_at from main_internal.wardcast_int_episode_stays
        where study = 'long' and person_id = ? order by 1"""
    assert built_project.fetch_rows(query, cases.person_ids["claim_copy"]) == [
        (to_timestamp(0), to_timestamp(170)),
        (to_timestamp(180), to_timestamp(300)),
    ]


def test_audits_count_rejected_rows(built_project):
    assert (
        built_project.fetch_value("select row_count from ledger where disposition = 'conflicting_death'") == 2
    )
    query = "select violations from quality_checks where (check_name, source_table) = (?, 'visit_occurrence')"
    assert built_project.fetch_value(query, "plausibleAfterBirth") == 1
    query = "select max(value), sum(row_count) from inferences where (inference, source_table) = (?, ?)"
    assert built_project.fetch_rows(query, "open_stays_end", "visit_occurrence") == [
        (str(to_timestamp(EXTRACT_HOUR)), 3)
    ]


def test_replay_keeps_nested_visit_open_and_open_stays_end_at_closes_stays(tmp_path):
    hospital = Hospital()
    nested_id = hospital.add_person()
    hospital.add_visit(nested_id, 0, 3000)
    hospital.add_visit(nested_id, 1000, 1100, visit_concept_id=ICU)
    discharged_ids = [hospital.add_person() for _ in range(3)]
    for index, person_id in enumerate(discharged_ids):
        hospital.add_visit(person_id, index, 3001, visit_concept_id=ICU)
    hospital.add_measurement(nested_id, "heart_rate", 80)
    disputed_id = hospital.add_patient(discharged_to_concept_id=DIED)
    hospital.add_visit(disputed_id, 2500, 2600)
    source = hospital.write_csv(tmp_path / "omop")

    project = build_from_template(
        tmp_path, source, "+wardcast_episodes", data_ends_at=str(to_timestamp(2000))
    )
    assert project.get_labels("s", nested_id) == ["still_in_hospital"]
    assert project.get_labels("s", disputed_id) == ["1"]
    project = build_from_template(tmp_path, source, "+wardcast_episodes", open_stays_end_at=[])
    assert [project.get_labels("s", person_id) for person_id in discharged_ids] == [["0"]] * 3
