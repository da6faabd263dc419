"""Edge cases of measurements from real exports. Each case is one person of one hospital."""

import pytest

from omop import DEATH_AT_24H, Hospital, to_timestamp
from sql_builds import AUDIT_SELECTOR, build_from_template, build_sql

NO_UNIT = {"unit_concept_id": 0}
# Case -> its rows as (variable, value, other columns), and the values that its window must hold at 24 hours.
CASES = {
    "converted": (
        [
            ("creatinine", 88.4, {"unit_concept_id": 8749}),
            ("temperature", 98.6, {"unit_concept_id": 9289}),
            ("weight", 100, {"unit_concept_id": 8739}),
            ("pao2", 10, {"unit_concept_id": 44777602}),
        ],
        {"creatinine": [1], "temperature": [37], "weight": [45.359237], "pao2": [75.0062]},
    ),
    "unit_in_text": (
        [("creatinine", 176.8, NO_UNIT | {"unit_source_value": " uMol/L"})],
        {"creatinine": [2]},
    ),
    "one_unit_fits": (
        [("fio2", 0.4, NO_UNIT), ("fio2", 50, NO_UNIT | {"hours": 2}), ("temperature", 98.6, NO_UNIT)],
        {"fio2": [0.4, 0.5], "temperature": [37]},
    ),
    "several_units_fit": ([("weight", 172, NO_UNIT), ("creatinine", 15, NO_UNIT)], {}),
    "unknown_unit": ([("creatinine", 1, NO_UNIT | {"unit_source_value": "it's <b>"})], {}),
    "invalid_values": (
        [
            ("systolic_line", -1, {}),
            ("systolic_line", 0, {}),
            ("ph", 735, {}),
            ("heart_rate", "NaN", {}),
            ("heart_rate", "inf", {}),
            ("heart_rate", "fast", {}),
            ("urine_output", 0, {}),
        ],
        {"urine_output": [0]},
    ),
    "bounds": (
        [
            ("troponin_t", 0.01, {"operator_concept_id": 4171756}),
            ("troponin_t", "<0.02", {"hours": 2}),
            ("troponin_t", None, {"hours": 3, "value_source_value": "<0.03"}),
        ],
        {"troponin_t": [0.01, 0.02, 0.03]},
    ),
    "copies_in_two_units": (
        [("creatinine", 1, {}), ("creatinine", 1, {}), ("creatinine", 88.4, {"unit_concept_id": 8749})],
        {"creatinine": [1]},
    ),
    "recorded_time_decides": (
        [("creatinine", 1, {"available_hours": 25}), ("creatinine", 1, {"measurement_concept_id": 3051825})],
        {},
    ),
    "pending": (
        [
            ("heart_rate", 72, {"available_datetime": "9999-12-31 00:00:00"}),
            ("heart_rate", 73, {"hours": 2, "available_datetime": "2999-12-31"}),
            ("heart_rate", 74, {"hours": 3, "available_datetime": "0001-01-01 00:00:00"}),
        ],
        {"heart_rate": [74]},
    ),
    "corrected_in_time": (
        [("lactate", 5, {"available_hours": 2}), ("lactate", 1, {"available_hours": 24})],
        {"lactate": [1]},
    ),
    "corrected_too_late": (
        [("lactate", 5, {"available_hours": 2}), ("lactate", 1, {"available_hours": 25})],
        {"lactate": [5]},
    ),
    "thousands_separator": ([("urine_output", "1 250.5", {})], {"urine_output": [1250.5]}),
    "two_values_at_one_time": (
        [("urine_output", 50, {}), ("urine_output", 70, {})],
        {"urine_output": [50, 70]},
    ),
    "turnaround": ([("lactate", 1, {"hours": 23}), ("lactate", 2, {"hours": 23.01})], {"lactate": [1]}),
    # Hour 15.5 is the midnight that starts the day of the prediction.
    "all_midnight": ([("platelets", 200, {"hours": 15.5})], {}),
    "one_midnight": ([("heart_rate", 80, {"hours": 15.5})], {"heart_rate": [80]}),
    "date_only": ([("heart_rate", 80, {"hours": None, "measurement_date": to_timestamp(24).date()})], {}),
    "coma_score": (
        [
            ("gcs_eye", 3, {}),
            ("gcs_verbal", 4, {}),
            ("gcs_motor", 6, {"available_hours": 24}),
            ("gcs_eye", 1, {"hours": 2}),
            ("gcs_verbal", 1, {"hours": 2}),
            ("gcs_motor", 1, {"hours": 2, "available_hours": 25}),
        ],
        {"gcs": [13]},
    ),
    "derived": (
        [
            ("systolic_cuff", 100, {}),
            ("systolic_line", 80, {"hours": 2}),
            ("heart_rate", 120, {"hours": 2.5}),
        ],
        {
            "systolic_cuff": [100],
            "systolic_line": [80],
            "systolic_pressure": [100, 80],
            "heart_rate": [120],
            "shock_index": [1.5],
        },
    ),
}
PERSON_IDS = {case: 1000 + index for index, case in enumerate(CASES)}
REISSUED, ASSESSED_ONCE, ASSESSED_THRICE = 2001, 2002, 2003


def make_hospital():
    hospital = Hospital()
    for case, (rows, _) in CASES.items():
        person_id = hospital.add_patient(person_columns={"person_id": PERSON_IDS[case]})
        for variable, value, columns in rows:
            hospital.add_measurement(person_id, variable, value, **columns)
    observation = {
        "observation_concept_id": 2_000_000_001,
        "observation_datetime": to_timestamp(1),
        "value_as_number": 30,
    }
    hospital.add_row("observation", person_id=PERSON_IDS["invalid_values"], **observation)
    return hospital


@pytest.fixture(scope="module")
def built_project(tmp_path_factory):
    directory = tmp_path_factory.mktemp("values")
    return build_from_template(directory, make_hospital().write_csv(directory / "omop"), AUDIT_SELECTOR)


def fetch_aggregates(project, case):
    return {
        variable: aggregates
        for variable, *aggregates in project.fetch_rows(
            """select variable, "count", "first", "last", mean from (pivot (
                select variable, aggregate, value from features join episodes using (study, episode_id)
                where study = 's' and person_id = $1
            ) on aggregate in ('count', 'first', 'last', 'mean') using max(value)) where "count" > 0""",
            PERSON_IDS[case],
        )
    }


@pytest.mark.parametrize("case", CASES)
def test_window_aggregates_match_expected_values(built_project, case):
    assert fetch_aggregates(built_project, case) == {
        variable: pytest.approx([len(values), values[0], values[-1], sum(values) / len(values)])
        for variable, values in CASES[case][1].items()
    }


def test_ledger_counts_rows_by_disposition(built_project):
    assert dict(
        built_project.fetch_rows(
            "select disposition, row_count from ledger where source_table = 'measurement'"
        )
    ) == {
        "used": 29,
        "pending": 2,
        "available_after_prediction": 6,
        "corrected": 1,
        "copy": 3,
        "missing_code": 2,
        "not_finite": 2,
        "implausible": 1,
        "unknown_unit": 1,
        "ambiguous_unit": 2,
        "unreadable": 1,
    }


def test_audits_count_assumed_units_and_list_unmapped_concepts(built_project):
    audit = built_project.fetch_frame("from variable_audit").set_index("variable")
    assert audit.loc["fio2", ["unit_assumed", "converted"]].tolist() == [2, 1]
    assert audit.loc["troponin_t", "bounds"] == 3
    assert audit.loc["lactate", ["corrected", "result_time_recorded", "result_time_assumed"]].tolist() == [
        2,
        4,
        2,
    ]
    assert audit.loc["lactate", "median_delay_minutes"] == 12 * 60
    assert built_project.fetch_rows(
        "select kind, variable, concept_id, name, row_count from unmapped order by kind"
    ) == [
        ("concept", None, 2_000_000_001, None, 1),
        ("unit", "creatinine", 0, "it's <b>", 1),
    ]


def test_check_without_rows_is_not_applicable(built_project):
    checks = built_project.fetch_frame("from quality_checks").set_index(["check_name", "source_table"])
    assert checks.loc[("plausibleBeforeDeath", "measurement"), "status"] == "not_applicable"
    assert checks.loc[("isPrimaryKey", "measurement"), ["status", "denominator"]].tolist() == ["passed", 50]
    assert checks.loc[("plausibleValueHigh", "measurement"), ["status", "violations"]].tolist() == [
        "failed",
        1,
    ]


@pytest.fixture(scope="module")
def extended_project(tmp_path_factory):
    """A build with a custom dictionary, of the cases and of three more people who have GCS components."""
    hospital = make_hospital()
    for person_id in (REISSUED, ASSESSED_ONCE, ASSESSED_THRICE):
        hospital.add_patient(person_columns={"person_id": person_id})
    for component, value, available_hours in [
        ("eye", 4, 2),
        ("verbal", 5, 2),
        ("motor", 6, 2),
        ("motor", 3, 2),
        ("motor", 6, 3),
    ]:
        hospital.add_measurement(
            REISSUED, f"gcs_{component}", value, hours=2, available_hours=available_hours
        )
    for person_id, scores in [
        (ASSESSED_ONCE, [(3, 1, 4)]),
        (ASSESSED_THRICE, [(4, 5, 6), (3, 1, 4), (4, 4, 6)]),
    ]:
        for score in scores:
            for component, value in zip(["eye", "verbal", "motor"], score, strict=True):
                hospital.add_measurement(
                    person_id, f"gcs_{component}", value, hours=None, measurement_date="2020-03-05"
                )
    dictionary = {
        "weight": {"site_unit": "lb"},
        "creatinine": {"conversions": {"it's <b>": {"multiply_by": 3}}},
        "lactate": {"turnaround_minutes": 0},
        "pain": {"group": "vital", "concepts": [2_000_000_001], "unit": "score", "min": 0, "max": 100},
    }
    studies = DEATH_AT_24H | {"at_48h": {"window_after_hours": 48, "outcome": "hospital_death"}}
    directory = tmp_path_factory.mktemp("extended")
    return build_sql(
        directory, hospital.write_csv(directory / "omop"), studies=studies, dictionary=dictionary
    )


def test_dictionary_setting_extends_built_in_dictionary(extended_project):
    assert fetch_aggregates(extended_project, "several_units_fit")["weight"][1] == pytest.approx(78.017888)
    assert fetch_aggregates(extended_project, "unknown_unit")["creatinine"][1] == 3
    assert fetch_aggregates(extended_project, "turnaround")["lactate"][0] == 2
    assert fetch_aggregates(extended_project, "invalid_values")["pain"][1] == 30


def test_gcs_total_sums_components_of_one_assessment_only(extended_project):
    totals = [
        extended_project.get_feature("at_48h", person_id, "gcs mean")
        for person_id in (REISSUED, ASSESSED_ONCE, ASSESSED_THRICE)
    ]
    assert totals == [15, 8, None]
