"""A record's type, status and value determine whether it counts. Each case is one person of one hospital, built once."""

import pytest

from omop import PROBLEM_LIST, SEPSIS, VENTILATION, Hospital, to_timestamp
from sql_builds import AUDIT_SELECTOR, build_sql

EHR, ADMINISTRATION, ORDER, PRESCRIPTION, SELF_REPORT = 32817, 32818, 32833, 32838, 32865
DIALYSIS, NOREPINEPHRINE, VENTILATION_MODE, ANY_SPECIMEN_PO2 = 4146536, 1321341, 3004921, 3027315
CONSCIOUSNESS, PROPOFOL = 40493498, 753626
CULTURE, POSITIVE = 2_000_000_001, 2_000_000_002
PENDING = {"available_datetime": "9999-12-31 00:00:00"}
DEATH = {"window_after_hours": 24, "outcome": "hospital_death"}
STUDIES = {
    "death": DEATH,
    "vasopressor": DEATH | {"outcome": {"event": "vasopressor", "within_hours": 48}},
    "ventilation": DEATH | {"outcome": {"event": "ventilation", "within_hours": 48}},
    "culture": DEATH | {"outcome": {"event": "positive_culture", "within_hours": 48}},
    "over": DEATH | {"outcome": {"value": "troponin_t", "over": 0.1, "within_hours": 48}},
    "under": DEATH | {"outcome": {"value": "platelets", "under": 50, "within_hours": 48}},
}
DICTIONARY = {
    "positive_culture": {"group": "event", "concepts": CULTURE, "value_concepts": POSITIVE},
    "creatinine": {"site_unit": "mg/dL"},
}


# Each make_* function returns a function that adds the record to a hospital for a person_id.
def make_measurement(variable, value, hours=1, available_hours=None, **columns):
    return lambda hospital, person_id: hospital.add_measurement(
        person_id, variable, value, hours, available_hours, **columns
    )


def make_concept_measurement(concept_id, value, hours=1, available_hours=None, unit=0, **columns):
    return make_measurement(
        "lactate",
        value,
        hours,
        available_hours,
        measurement_concept_id=concept_id,
        unit_concept_id=unit,
        **columns,
    )


def make_procedure(concept_id, hours, record_type=EHR, **columns):
    return lambda hospital, person_id: hospital.add_procedure(
        person_id, concept_id, hours, procedure_type_concept_id=record_type, **columns
    )


def make_condition(status):
    return lambda hospital, person_id: hospital.add_condition(
        person_id, SEPSIS, 5, PROBLEM_LIST, condition_status_concept_id=status
    )


def make_observation(concept_id, hours, **columns):
    row = {"observation_concept_id": concept_id, "observation_datetime": to_timestamp(hours)} | columns
    return lambda hospital, person_id: hospital.add_row("observation", person_id=person_id, **row)


def make_drug_exposure(record_type, hours, concept_id=NOREPINEPHRINE):
    return lambda hospital, person_id: hospital.add_drug_exposure(person_id, concept_id, hours, record_type)


def make_gcs_total(total, hours):
    return make_concept_measurement(3032652, total, hours)


def make_gcs_components(eye, verbal, motor, hours):
    return [
        make_measurement(f"gcs_{component}", value, hours)
        for component, value in [("eye", eye), ("verbal", verbal), ("motor", motor)]
    ]


# Case -> its records, a feature at 24 hours, and the expected value.
FEATURE_CASES = {
    "bedside_procedure": ([make_procedure(DIALYSIS, 3)], "dialysis count", 1),
    **{
        f"billing_type_{record_type}": ([make_procedure(DIALYSIS, 3, record_type)], "dialysis", None)
        for record_type in [44786630, 44786631, 38000248, 32874]
    },
    "duration_code": ([make_procedure(2008009, 3)], "ventilation", None),
    "stamped_at_admission": ([make_procedure(DIALYSIS, 0)], "dialysis", None),
    "dated_at_admission": (
        [make_procedure(DIALYSIS, None, procedure_date=to_timestamp(0).date())],
        "dialysis",
        None,
    ),
    "discharge_diagnosis": ([make_condition(32896)], "sepsis", None),
    "admission_diagnosis": ([make_condition(32890)], "sepsis count", 1),
    "order": ([make_drug_exposure(ORDER, 3)], "vasopressor", None),
    "administration": ([make_drug_exposure(ADMINISTRATION, 3)], "vasopressor count", 1),
    "invasive_mode": (
        [make_concept_measurement(VENTILATION_MODE, None, value_source_value="CPAP/PSV")],
        "ventilation count",
        1,
    ),
    "mask_mode": (
        [make_concept_measurement(VENTILATION_MODE, None, value_source_value="NIV")],
        "ventilation",
        None,
    ),
    "mask_mode_concept": (
        [make_concept_measurement(VENTILATION_MODE, None, value_as_concept_id=4177224)],
        "noninvasive_ventilation count",
        1,
    ),
    "standby": (
        [make_concept_measurement(VENTILATION_MODE, None, value_source_value="Stand-by")],
        "ventilation",
        None,
    ),
    **{
        text: (
            [make_concept_measurement(VENTILATION_MODE, None, value_source_value=text)],
            "ventilation",
            None,
        )
        for text in ["Extubated", "Vent off", "No"]
    },
    "plain_oxygen": (
        [make_concept_measurement(VENTILATION_MODE, None, value_source_value="Nasal cannula")],
        "noninvasive_ventilation",
        None,
    ),
    "observed": ([make_observation(DIALYSIS, 3, value_as_string="Yes")], "dialysis count", 1),
    "denied": ([make_observation(DIALYSIS, 3, value_as_concept_id=45878245)], "dialysis", None),
    "observed_at_admission": ([make_observation(DIALYSIS, 0)], "dialysis", None),
    "cancelled_in_time": (
        [
            make_measurement("lactate", 5, 1, 2),
            make_measurement("lactate", None, 1, 24, value_source_value="Cancelled"),
        ],
        "lactate",
        None,
    ),
    "cancelled_later": (
        [
            make_measurement("lactate", 5, 1, 2),
            make_measurement("lactate", None, 1, 25, value_source_value="Cancelled"),
        ],
        "lactate max",
        5,
    ),
    "cancelled_by_row_order": (
        [make_measurement("lactate", 5), make_measurement("lactate", None, value_as_concept_id=4118638)],
        "lactate",
        None,
    ),
    "two_drains": (
        [
            make_measurement("urine_output", 100, measurement_source_value=name)
            for name in ["left", "right", "right"]
        ],
        "urine_output total",
        200,
    ),
    "two_drains_charted_in_turn": (
        [
            make_measurement("urine_output", 200, 1, 1.1, measurement_source_value="catheter"),
            make_measurement("urine_output", 150, 1, 1.2, measurement_source_value="nephrostomy"),
        ],
        "urine_output total",
        350,
    ),
    "venous_gas": (
        [make_measurement("pao2", 95), make_concept_measurement(ANY_SPECIMEN_PO2, 36, 2, unit=8876)],
        "pao2 min",
        95,
    ),
    "unlisted_unit_concept": (
        [make_measurement("creatinine", 176.8, unit_concept_id=2_000_000_009, unit_source_value="umol/L")],
        "creatinine max",
        2,
    ),
    "unlisted_unit_concept_alone": (
        [make_measurement("potassium", 4, unit_concept_id=2_000_000_009)],
        "potassium",
        None,
    ),
    "unit_concept_none": (
        [make_measurement("temperature", 98.6, unit_concept_id=44814650)],
        "temperature max",
        37,
    ),
    "unit_text_none": (
        [make_measurement("fio2", 40, unit_concept_id=0, unit_source_value="No matching concept")],
        "fio2 max",
        0.4,
    ),
    "implausible_in_site_unit": (
        [make_measurement("creatinine", 999, unit_concept_id=0)],
        "creatinine",
        None,
    ),
    "rare_unit_is_not_assumed": ([make_measurement("platelets", 85, unit_concept_id=0)], "platelets max", 85),
    "per_microlitre": ([make_measurement("platelets", 85_000, unit_concept_id=8647)], "platelets max", 85),
    "mimic_white_cells": ([make_concept_measurement(3003282, 23.4, unit=8848)], "wbc max", 23.4),
    "negative_base_excess": ([make_concept_measurement(3012501, -1, unit=8753)], "base_excess max", -1),
    "consciousness_as_text": (
        [make_concept_measurement(CONSCIOUSNESS, 1, value_source_value="Responds to Pain")],
        "consciousness max",
        3,
    ),
}
# Case -> its records, a study, and the expected label or reason.
LABEL_CASES = {
    "ordered": (
        [
            make_drug_exposure(ORDER, 30),
            make_drug_exposure(PRESCRIPTION, 31),
            make_drug_exposure(SELF_REPORT, 2),
        ],
        "vasopressor",
        "0",
    ),
    "administered": ([make_drug_exposure(ADMINISTRATION, 30)], "vasopressor", "1"),
    "billed_at_admission": ([make_procedure(VENTILATION, 0)], "ventilation", "outcome_time_unknown"),
    "mask_only": (
        [make_concept_measurement(VENTILATION_MODE, None, 30, value_source_value="BiPAP")],
        "ventilation",
        "0",
    ),
    "upper_bound": ([make_measurement("troponin_t", 0.3, 30, operator_concept_id=4171756)], "over", "0"),
    "lower_bound_at_limit": ([make_measurement("troponin_t", ">0.1", 30)], "over", "1"),
    "inclusive_bound_at_limit": (
        [make_measurement("troponin_t", None, 30, value_source_value=">=0.1")],
        "over",
        "0",
    ),
    "upper_bound_at_limit": ([make_measurement("platelets", "<50", 30)], "under", "1"),
    "lower_bound": ([make_measurement("platelets", 10, 30, operator_concept_id=4172704)], "under", "0"),
    "cancelled_value": (
        [
            make_measurement("troponin_t", 9, 30, 31),
            make_measurement("troponin_t", None, 30, 90, value_source_value="canceled"),
        ],
        "over",
        "0",
    ),
    "cancelled_culture": (
        [
            make_concept_measurement(CULTURE, None, 30, 60, value_as_concept_id=POSITIVE),
            make_concept_measurement(CULTURE, None, 30, 70, value_source_value="Entered in error"),
        ],
        "culture",
        "0",
    ),
    "completed": (
        [make_measurement("troponin_t", None, 30, **PENDING), make_measurement("troponin_t", 9, 30, 32)],
        "over",
        "1",
    ),
    "pending_by_text": (
        [make_measurement("troponin_t", None, 30, value_source_value="Pending")],
        "over",
        "outcome_pending",
    ),
    "another_is_pending": (
        [make_measurement("troponin_t", None, 31, **PENDING), make_measurement("troponin_t", 9, 30, 32)],
        "over",
        "outcome_pending",
    ),
}
# Case -> its records, and the expected SAPS II points for the coma score.
COMA_CASES = {
    "comatose": ([make_gcs_total(15, 1), make_gcs_total(5, 6), make_gcs_total(15, 9)], 26),
    "intubated": (
        [make_gcs_total(8, 1), make_gcs_total(12, 2), make_procedure(VENTILATION, 3), make_gcs_total(3, 4)],
        5,
    ),
    "sedated": (
        [make_gcs_total(15, 1), make_drug_exposure(ADMINISTRATION, 2, PROPOFOL), make_gcs_total(3, 3)],
        0,
    ),
    "intubated_throughout": ([make_procedure(VENTILATION, -5), make_gcs_total(3, 4)], None),
    "arrived_intubated": ([*make_gcs_components(1, 1, 1, 0.2), make_procedure(VENTILATION, 0.5)], None),
    "intubated_on_day_two": ([make_gcs_total(5, 20), make_procedure(VENTILATION, 25)], 26),
}
CASES = FEATURE_CASES | LABEL_CASES | COMA_CASES
PERSON_IDS = {case: 1000 + index for index, case in enumerate(CASES)}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    hospital = Hospital()
    for case, (records, *_) in CASES.items():
        person_id = hospital.add_patient(
            person_columns={"person_id": PERSON_IDS[case]}, discharged_to_concept_id=8536
        )
        for add_record in records:
            add_record(hospital, person_id)
    return hospital.write_csv(tmp_path_factory.mktemp("meaning") / "omop")


@pytest.fixture(scope="module")
def built_project(source):
    return build_sql(source.parent, source, AUDIT_SELECTOR, studies=STUDIES, dictionary=DICTIONARY)


@pytest.mark.parametrize("case", FEATURE_CASES)
def test_feature_has_expected_value(built_project, case):
    _, feature, expected = FEATURE_CASES[case]
    assert built_project.get_feature("death", PERSON_IDS[case], feature) == pytest.approx(expected)


@pytest.mark.parametrize("case", LABEL_CASES)
def test_episode_has_expected_label_or_reason(built_project, case):
    _, study, expected = LABEL_CASES[case]
    assert built_project.get_labels(study, PERSON_IDS[case]) == [expected]


@pytest.mark.parametrize("case", COMA_CASES)
def test_saps2_uses_no_coma_score_under_intubation_or_sedation(built_project, case):
    query = "select gcs_points from saps2 join episodes using (study, episode_id) where (study, person_id) = (?, ?)"
    assert built_project.fetch_value(query, "death", PERSON_IDS[case]) == COMA_CASES[case][1]


def test_ledger_counts_rejected_records_by_disposition(built_project):
    counts = dict(built_project.fetch_rows("select disposition, sum(row_count) from ledger group by all"))
    expected = {
        "not_administered": 4,
        "ventilator_standby": 5,
        "denied": 1,
        "cancelled": 5,
        "other_specimen": 1,
    }
    assert {reason: counts[reason] for reason in expected} == expected


def test_inferences_are_audited_and_settings_override_them(built_project, source, tmp_path):
    query = """select inference, value, is_set from inferences
        where subject in ('type 32833', 'events with only a date') or inference = 'any_specimen' order by all"""
    assert built_project.fetch_rows(query) == [
        ("any_specimen", "not_used", False),
        ("drug_type", "not_used", False),
        ("procedure_dates", "admission", False),
    ]

    settings = {"drug_records": "orders", "procedure_dates": "performed"}
    custom_scale = {"group": "vital", "concepts": CONSCIOUSNESS, "unit": "grade", "min": 1, "max": 8}
    dictionary = {"pao2": {"concepts": ANY_SPECIMEN_PO2}, "consciousness": custom_scale}
    project = build_sql(
        tmp_path, source, "+wardcast_features +wardcast_inferences", dictionary=dictionary, **settings
    )
    assert project.fetch_rows(query) == [
        ("drug_type", "used_as_order", True),
        ("procedure_dates", "performed", True),
    ]
    for case, feature, expected in [
        ("order", "vasopressor count", 1),
        ("dated_at_admission", "dialysis count", 1),
        ("venous_gas", "pao2 min", 36),
        ("consciousness_as_text", "consciousness max", 1),
    ]:
        assert project.get_feature("s", PERSON_IDS[case], feature) == expected
