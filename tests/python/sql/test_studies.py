"""Anchors, eligibility and outcomes, as a user configures them."""

import itertools
import shutil

import pytest
import yaml

from harness import ROOT, Project
from omop import BILLING, PROBLEM_LIST, SEPSIS, VENTILATION, Hospital, to_timestamp
from sql_builds import AUDIT_SELECTOR, build_from_template, build_sql

DEATH = {"window_after_hours": 6, "outcome": "hospital_death"}
CULTURE, POSITIVE, NEGATIVE, SEPSIS_DESCENDANT = range(2_000_000_001, 2_000_000_005)
DICTIONARY = {"positive_culture": {"group": "event", "concepts": CULTURE, "value_concepts": POSITIVE}}
STUDIES = {
    "admission": DEATH | {"anchor": "hospital_admission"},
    "lactate": DEATH | {"anchor": {"value": "lactate", "over": 2}},
    "culture": DEATH | {"anchor": {"event": "positive_culture"}},
    "cohort": DEATH | {"anchor": {"cohort": 7}, "window_after_hours": 24},
    "return": {
        "anchor": "hospital_discharge",
        "window_before_hours": 48,
        "outcome": {"readmission_within_days": 30},
    },
    "times": {"window_after_hours": [6, 24, 48], "outcome": "icu_death"},
    "ventilated": DEATH | {"outcome": {"event": "ventilation", "within_hours": 24}},
    "low_pressure": DEATH | {"outcome": {"value": "systolic_pressure", "under": 90, "within_hours": 24}},
    "older": DEATH | {"eligibility": {"min_age": 70}},
    "later": DEATH | {"eligibility": {"from": "2020-03-05"}},
    "one_unit": DEATH | {"eligibility": {"care_sites": "North"}},
    "known_sepsis": DEATH | {"eligibility": {"requires": "sepsis"}},
    "no_sepsis": DEATH | {"eligibility": {"excludes": "sepsis"}},
    "chosen": DEATH | {"variables": ["lactate", "race"]},
    "dropped": DEATH | {"drop_variables": "systolic_cuff"},
    "locked": DEATH | {"holdout": {"share": 0.4}},
    "unlocked": DEATH | {"holdout": {"share": 0.4, "unlock": True}},
} | yaml.safe_load((ROOT / "examples/sepsis.yml").read_text())["studies"]
RESULT_OUTCOMES = {
    "culture": {"event": "positive_culture"},
    "pressure": {"value": "systolic_pressure", "under": 90},
    "coma": {"value": "gcs", "under": 9},
    "ventilation": {"event": "ventilation"},
}
# Study -> the person with a pending result for its outcome. No outcome reads the result of "unrelated".
PENDING_IDS = {study: 101 + index for index, study in enumerate([*RESULT_OUTCOMES, "unrelated"])}
CULTURE_IDS = [201, 202, 203, 204]


def make_hospital():
    hospital = Hospital()
    hospital.add_row("concept_ancestor", ancestor_concept_id=SEPSIS, descendant_concept_id=SEPSIS_DESCENDANT)
    hospital.add_row("care_site", care_site_id=5, care_site_name="North")

    # 1 is admitted to a ward first, develops sepsis, and is readmitted through the emergency room.
    hospital.add_person(person_id=1, month_of_birth=3, day_of_birth=5, race_concept_id=8527)
    hospital.add_visit_detail(1, hospital.add_visit(1, -10, 240), 0, 120, care_site_id=5)
    hospital.add_measurement(1, "lactate", 2, hours=1)
    hospital.add_measurement(1, "lactate", 2.1, hours=2, available_hours=4)
    hospital.add_condition(1, SEPSIS_DESCENDANT, 3, PROBLEM_LIST)
    hospital.add_procedure(1, VENTILATION, 30)
    hospital.add_visit(1, 500, 524, visit_concept_id=9203)

    # 2 is coded as septic after discharge, is transferred to a second hospital, and later only visits the emergency room.
    hospital.add_patient(person_columns={"person_id": 2}, icu_end=30)
    hospital.add_visit(2, 240, 300)
    hospital.add_visit(2, 500, 523, visit_concept_id=9203)
    hospital.add_condition(2, SEPSIS, 0, BILLING)
    for hours, result in [(1, NEGATIVE), (2, POSITIVE)]:
        columns = {"measurement_concept_id": CULTURE, "value_as_concept_id": result}
        hospital.add_measurement(2, "lactate", None, hours=hours, available_hours=hours + 48, **columns)
    hospital.add_measurement(2, "systolic_cuff", 120)
    hospital.add_measurement(2, "systolic_cuff", 89, hours=7)
    hospital.add_row(
        "cohort", cohort_definition_id=7, subject_id=2, cohort_start_date=to_timestamp(24).date()
    )

    # 3 is ventilated from the start, and dies in the ICU.
    hospital.add_patient(person_columns={"person_id": 3}, end=100, icu_end=100)
    hospital.add_procedure(3, VENTILATION, 1)
    hospital.add_death(3, 100)
    return hospital


@pytest.fixture(scope="module")
def built_project(tmp_path_factory):
    directory = tmp_path_factory.mktemp("studies")
    (directory / "scores.csv").write_text("Person_ID,APACHE\n1,20\n2,-1\n")
    scores = {"apache": {"path": "scores.csv", "column": "APACHE", "by": "person_id", "missing_codes": -1}}
    studies = STUDIES | {"scored": DEATH | {"scores": scores}}
    source = make_hospital().write_csv(directory / "omop")
    return build_sql(
        directory, source, AUDIT_SELECTOR, studies=studies, dictionary=DICTIONARY, data_ends_at="2021-01-01"
    )


def fetch_labels(project, study):
    return project.fetch_rows(
        """select person_id, date_diff('minute', ?, anchor_at) / 60, coalesce(label::text, exclusion, unlabelled_reason)
        from episodes where study = ? order by all""",
        to_timestamp(0),
        study,
    )


@pytest.mark.parametrize(
    ("study", "expected"),
    [
        ("admission", [(1, -10, "0"), (1, 500, "anchor_not_yet_known"), (2, 0, "0"), (3, 0, "1")]),
        ("lactate", [(1, 4, "0")]),
        ("culture", [(2, 50, "0")]),
        ("cohort", [(2, 15.5, "0")]),
        ("return", [(1, 240, "1"), (1, 524, "0"), (2, 300, "0"), (3, 100, "died_before_prediction")]),
    ],
)
def test_anchor_setting_gives_expected_episodes(built_project, study, expected):
    assert fetch_labels(built_project, study) == expected


@pytest.mark.parametrize(
    ("study", "expected"),
    [
        ("times_24h", ["0", "0", "1"]),
        ("times_48h", ["0", "left_icu_before_prediction", "1"]),
        ("ventilated", ["1", "0", "outcome_before_prediction"]),
        ("low_pressure", ["0", "1", "0"]),
        ("older", ["outside_ages", "0", "1"]),
        ("later", ["outside_dates"] * 3),
        ("one_unit", ["0", "other_care_site", "other_care_site"]),
        ("known_sepsis", ["0", "lacks_required_event", "lacks_required_event"]),
        ("no_sepsis", ["has_excluding_event", "0", "1"]),
        ("sepsis_mortality", ["0", "0", "not_coded_in_stay"]),
    ],
)
def test_outcome_and_eligibility_settings_give_expected_labels(built_project, study, expected):
    assert [label for _, _, label in fetch_labels(built_project, study)] == expected


def test_cohort_timing_follows_from_anchor_and_eligibility(built_project):
    timing = dict(built_project.fetch_rows("select study, cohort_timing from studies"))
    assert [timing[study] for study in ["sepsis_mortality", "known_sepsis", "cohort"]] == [
        "discharge_codes",
        "bedside",
        "cohort_table",
    ]


def test_variable_settings_select_features(built_project):
    variables_by_study = dict(
        built_project.fetch_rows(
            "select study, list(distinct variable order by variable) from features group by 1"
        )
    )
    assert variables_by_study["chosen"] == ["lactate", "race"]
    assert set(variables_by_study["times_6h"]) - set(variables_by_study["dropped"]) == {
        "systolic_cuff",
        "systolic_pressure",
    }
    assert "race" not in variables_by_study["times_6h"]


def test_locked_holdout_has_no_labels_or_features(built_project):
    locked_ids = built_project.fetch_rows(
        "select episode_id from episodes where exclusion = 'locked_away' and label is null order by 1"
    )
    assert 0 < len(locked_ids) < 3
    assert (
        built_project.fetch_rows("select episode_id from episodes where is_holdout order by 1") == locked_ids
    )
    assert not set(locked_ids) & set(
        built_project.fetch_rows("select episode_id from features where study = 'locked'")
    )


def test_supplied_scores_join_to_episodes(built_project):
    from_clause = "main_internal.wardcast_int_supplied_scores join episodes using (study, episode_id)"
    assert built_project.fetch_rows(f"select person_id, value from {from_clause} order by 1") == [
        (1, 20),
        (2, None),
        (3, None),
    ]


@pytest.fixture(scope="module")
def replay_project(tmp_path_factory):
    """A build whose data ends at hour 100, of persons 1 to 3, PENDING_IDS and CULTURE_IDS."""
    hospital = make_hospital()
    for person_id in [*PENDING_IDS.values(), *CULTURE_IDS]:
        hospital.add_patient(end=50, icu_end=50, person_columns={"person_id": person_id})

    pending = {"available_datetime": "9999-12-31 00:00:00"}
    hospital.add_measurement(
        PENDING_IDS["culture"], "lactate", None, 10, measurement_concept_id=CULTURE, **pending
    )
    hospital.add_measurement(PENDING_IDS["pressure"], "systolic_cuff", 80, 10, **pending)
    hospital.add_measurement(PENDING_IDS["coma"], "gcs_eye", None, 10, **pending)
    hospital.add_procedure(PENDING_IDS["ventilation"], VENTILATION, 10, **pending)
    hospital.add_measurement(PENDING_IDS["unrelated"], "lactate", None, 10, **pending)

    results = itertools.product((60, 120), (POSITIVE, NEGATIVE))
    for person_id, (available_hours, result) in zip(CULTURE_IDS, results, strict=True):
        columns = {"measurement_concept_id": CULTURE, "value_as_concept_id": result}
        hospital.add_measurement(person_id, "lactate", None, 10, available_hours, **columns)

    studies = {"s": DEATH | {"window_after_hours": [24, 200]}} | {
        name: DEATH | {"outcome": outcome | {"within_hours": 24}} for name, outcome in RESULT_OUTCOMES.items()
    }
    settings = {"studies": studies, "dictionary": DICTIONARY, "data_ends_at": str(to_timestamp(100))}
    directory = tmp_path_factory.mktemp("replay")
    return build_sql(directory, hospital.write_csv(directory / "omop"), **settings)


def test_data_ends_at_ignores_later_records(replay_project):
    labels = {
        study: [label for person_id, _, label in fetch_labels(replay_project, study) if person_id <= 3]
        for study in ("s_24h", "s_200h")
    }
    assert labels["s_24h"] == ["still_in_hospital", "still_in_hospital", "1"]
    assert set(labels["s_200h"]) == {"prediction_not_due"}


def test_pending_result_for_outcome_leaves_episode_unlabelled(replay_project):
    query = """select study, person_id, unlabelled_reason from episodes
        where label is null and study in ? and person_id in ?"""
    unlabelled = replay_project.fetch_rows(query, list(RESULT_OUTCOMES), list(PENDING_IDS.values()))
    assert set(unlabelled) == {(study, PENDING_IDS[study], "outcome_pending") for study in RESULT_OUTCOMES}


def test_label_requires_available_result_whether_positive_or_negative(replay_project):
    query = """select label, label_known_at, unlabelled_reason from episodes
        where study = 'culture' and person_id in ? order by person_id"""
    assert replay_project.fetch_rows(query, CULTURE_IDS) == [
        (1, to_timestamp(60), None),
        (0, to_timestamp(60), None),
        (None, None, "outcome_pending"),
        (None, None, "outcome_pending"),
    ]


def test_open_stay_is_labelled_long_only_with_evidence_past_threshold(tmp_path):
    hospital = Hospital()
    still_a_patient = 32220
    for end, record_type in [
        (None, still_a_patient),
        (200, still_a_patient),
        (100, still_a_patient),
        (300, 0),
        (None, 0),
        (24 * 365 * 80, 0),
        (72, 0),
    ]:
        person_id = hospital.add_person()
        visit_id = hospital.add_visit(person_id, 0, end, visit_type_concept_id=record_type)
        hospital.add_visit_detail(person_id, visit_id, 0, end, visit_detail_type_concept_id=record_type)
        hospital.add_measurement(person_id, "heart_rate", 80)
    studies = {name: DEATH | {"outcome": {name: 7}} for name in ["stay_over_days", "icu_stay_over_days"]}
    source = hospital.write_csv(tmp_path / "omop")
    project = build_from_template(
        tmp_path, source, "+wardcast_episodes", studies=studies, data_ends_at=str(to_timestamp(240))
    )

    for study in studies:
        labels = project.fetch_rows("select label from episodes where study = ? order by person_id", study)
        assert labels == [(1,), (1,), (None,), (1,), (None,), (None,), (0,)]


def test_custom_outcome_model_gives_labels(tmp_path):
    project_directory = tmp_path / "project"
    for directory in ["macros", "models", "python_models", "seeds", "tests/generic"]:
        shutil.copytree(ROOT / directory, project_directory / directory)
    shutil.copy(ROOT / "dbt_project.yml", project_directory)
    shutil.copy(ROOT / "examples/long_ward_stay.sql", project_directory / "models")
    settings = {
        "omop_path": str(make_hospital().write_csv(tmp_path / "omop")),
        "studies": {
            "custom": DEATH
            | {"outcome": {"model": "long_ward_stay"}, "design": {"window": {"before_hours": 6}}}
        },
    }
    project = Project(tmp_path)
    project.run_dbt(
        "build",
        "--select",
        "+wardcast_episodes",
        settings=settings,
        env={"DBT_PROJECT_DIR": str(project_directory)},
    )
    assert [label for _, _, label in fetch_labels(project, "custom")] == ["0", "1", "0"]
    # The grid point of its window design has the same labels.
    query = "select list(label order by person_id) from main_internal.wardcast_int_episodes group by study"
    assert project.fetch_rows(query) == [([0, 1, 0],)] * 2
