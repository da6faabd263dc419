"""Edge cases of people and stays from real exports. Each case is one person of one hospital, built once."""

import pytest

from omop import BILLING, PROBLEM_LIST, SEPSIS, VENTILATION, Cases, Hospital, to_timestamp
from sql_builds import AUDIT_SELECTOR, build_from_template, copy_template, try_build

STUDIES = {
    "death": {"window_after_hours": 24, "outcome": "hospital_death"},
    "it's <b>": {
        "anchor": "every_icu_admission",
        "window_after_hours": 24,
        "outcome": {"icu_stay_over_days": 4},
    },
    "month": {"window_after_hours": 24, "outcome": {"death_within_days": 30}},
}


@pytest.fixture(scope="module")
def cases():
    hospital, person_ids = Hospital(), {}

    person_id = person_ids["transfer"] = hospital.add_person()
    visit_id = hospital.add_visit(person_id)
    hospital.add_visit_detail(person_id, visit_id, 0, 10, care_site_id=1)
    hospital.add_visit_detail(person_id, visit_id, 10, 100, care_site_id=2)
    hospital.add_visit_detail(person_id, visit_id, 150, 200, care_site_id=2)
    hospital.add_row("care_site", care_site_id=1, care_site_name="St Mary's ICU")

    person_ids["clipped"] = hospital.add_patient(end=90, icu_end=120, visit_concept_id=38004207)
    person_ids["end_date_only"] = hospital.add_patient(end=None, visit_end_date=to_timestamp(240).date())
    person_ids["no_end"] = hospital.add_patient(end=None, icu_end=None)
    person_ids["still_a_patient"] = hospital.add_patient(visit_type_concept_id=32220)
    person_ids["coded_death"] = hospital.add_patient(discharged_to_concept_id=4216643)
    person_ids["left_a_minute_before"] = hospital.add_patient(end=24 - 1 / 60)
    for case, hours in [("died_a_year_later", 240 + 24 * 365), ("died_a_minute_before", 24 - 1 / 60)]:
        person_ids[case] = hospital.add_patient()
        hospital.add_death(person_ids[case], hours)

    person_id = person_ids["death_date_only"] = hospital.add_patient()
    hospital.add_death(person_id, None, death_date=to_timestamp(240).date())
    hospital.add_measurement(person_id, "heart_rate", 60, hours=241)

    person_id = person_ids["billed"] = hospital.add_patient()
    hospital.add_condition(person_id, SEPSIS, 0, BILLING)
    hospital.add_visit_detail(person_id, hospital.add_visit(person_id, 1000, 1240), 1000, 1100)
    person_id = person_ids["problem_list"] = hospital.add_patient()
    hospital.add_condition(person_id, SEPSIS, 5, PROBLEM_LIST)
    hospital.add_procedure(person_id, VENTILATION, 20)

    person_id = person_ids["horizon_cut"] = hospital.add_person()
    hospital.add_visit_detail(person_id, hospital.add_visit(person_id, 8900, 8990), 8900, 8990)
    hospital.add_death(person_id, 8990)
    for person_id in person_ids.values():
        hospital.add_row(
            "observation_period", person_id=person_id, observation_period_end_date=to_timestamp(30).date()
        )
    return Cases(hospital, person_ids)


@pytest.fixture(scope="module")
def built_project(cases, tmp_path_factory):
    directory = tmp_path_factory.mktemp("stays")
    return build_from_template(
        directory, cases.hospital.write_csv(directory / "omop"), AUDIT_SELECTOR, studies=STUDIES
    )


@pytest.mark.parametrize(
    ("case", "study", "expected"),
    [
        ("transfer", "death", ["0", "not_first_icu_stay"]),
        ("transfer", "it's <b>", ["1", "0"]),
        ("clipped", "it's <b>", ["0"]),
        ("end_date_only", "death", ["0"]),
        ("no_end", "death", ["still_in_hospital"]),
        ("no_end", "it's <b>", ["still_in_icu"]),
        ("still_a_patient", "death", ["still_in_hospital"]),
        ("coded_death", "death", ["1"]),
        ("coded_death", "month", ["1"]),
        ("died_a_year_later", "death", ["0"]),
        ("died_a_year_later", "month", ["0"]),
        ("death_date_only", "death", ["1"]),
        ("died_a_minute_before", "death", ["died_before_prediction"]),
        ("left_a_minute_before", "death", ["discharged_before_prediction"]),
        ("left_a_minute_before", "month", ["0"]),
        ("horizon_cut", "death", ["1"]),
        ("horizon_cut", "month", ["horizon_after_data_ends"]),
    ],
)
def test_episode_has_expected_label_or_reason(built_project, cases, case, study, expected):
    assert built_project.get_labels(study, cases.person_ids[case]) == expected


def fetch_features(built_project, person_id, variables):
    return built_project.fetch_rows(
        """select anchor_at, variable, aggregate, value from features join episodes using (study, episode_id)
        where study = 'death' and person_id = ? and variable in ? order by all""",
        person_id,
        variables,
    )


def test_billing_code_is_history_feature_of_later_stay_only(built_project, cases):
    assert fetch_features(
        built_project, cases.person_ids["billed"], ["sepsis", "prior_admissions", "prior_icu_stays"]
    ) == [
        (to_timestamp(0), "prior_admissions", "value", 0),
        (to_timestamp(0), "prior_icu_stays", "value", 0),
        (to_timestamp(1000), "prior_admissions", "value", 1),
        (to_timestamp(1000), "prior_icu_stays", "value", 1),
        (to_timestamp(1000), "sepsis", "history_count", 1),
    ]


def test_bedside_events_are_features(built_project, cases):
    assert [
        row[1:]
        for row in fetch_features(built_project, cases.person_ids["problem_list"], ["sepsis", "ventilation"])
    ] == [
        ("sepsis", "count", 1),
        ("sepsis", "hours_since_first", 19),
        ("sepsis", "hours_since_last", 19),
        ("ventilation", "count", 1),
        ("ventilation", "hours_since_first", 4),
        ("ventilation", "hours_since_last", 4),
        ("ventilation", "recent_count", 1),
    ]


def test_site_is_care_site_at_anchor(built_project, cases):
    assert fetch_features(built_project, cases.person_ids["transfer"], ["site"]) == [
        (to_timestamp(0), "site", "is_St Mary's ICU", 1)
    ]
    assert (
        built_project.fetch_value(
            """select sum("site__is_St Mary's ICU") from features_wide where study = 'death'"""
        )
        == 1
    )


def test_measurements_after_death_are_counted(built_project):
    query = "select violations from quality_checks where (check_name, source_table) = (?, 'measurement')"
    assert built_project.fetch_value(query, "recordedAfterDeath") == 1


def test_attrition_and_baseline_table_count_cohort(built_project):
    assert built_project.fetch_rows(
        "select reason, removed, remaining from attrition where study = 'death' order by step"
    ) == [
        ("all_stays", 0, 15),
        ("not_first_icu_stay", 1, 14),
        ("died_before_prediction", 1, 13),
        ("discharged_before_prediction", 1, 12),
        ("still_in_hospital", 2, 10),
    ]
    query = "select outcome, n, median from baseline_table where study = 'death' and characteristic = 'age' order by 1"
    assert built_project.fetch_rows(query) == [
        ("all", 12, 70),
        ("event", 3, 70),
        ("no_event", 7, 70),
        ("unlabelled", 2, 70),
    ]


def test_duplicate_person_id_fails_data_test_and_duplicates_no_episode(tmp_path):
    hospital = Hospital()
    person_id = hospital.add_patient()
    hospital.add_person(person_id=person_id, year_of_birth=1990)
    hospital.add_measurement(person_id, "heart_rate", 80)
    source, project = hospital.write_csv(tmp_path / "omop"), copy_template(tmp_path)
    assert "each_person_id_is_one_person" in try_build(project, source, "+wardcast_stg_omop__person")
    assert project.fetch_rows("select person_id from main_failures.each_person_id_is_one_person") == [
        (person_id,)
    ]
    assert try_build(project, source, "+wardcast_episodes", command="run") == ""
    assert project.fetch_value("select count(*) from episodes") == 1
