"""Padding is recognised at any time of day, and the date column replaces a placeholder timestamp."""

from datetime import timedelta

import pytest

from harness import Project
from omop import Cases, Hospital, to_timestamp
from sql_builds import build_from_template, try_build

MIDNIGHT_HOUR = 15.5
SELECTOR = "+wardcast_features +wardcast_inferences"
DAY_COUNT = 12
# Variable -> the minutes of the day of its rows on each day.
HISTOGRAMS = {
    "creatinine": [720],
    "bun": [8 * 60 + 17],
    "potassium": [0, 0, 360],
    "lactate": [360, 400, 500],
}


@pytest.fixture(scope="module")
def cases():
    hospital, person_ids = Hospital(), {}
    background_id = hospital.add_patient()
    for day in range(DAY_COUNT):
        for variable, minutes in HISTOGRAMS.items():
            for minute in minutes:
                hospital.add_measurement(
                    background_id, variable, 4, MIDNIGHT_HOUR + 24 * (day + 5) + minute / 60
                )
        # Midnight in New York, written in UTC, on both sides of a daylight saving transition.
        hospital.add_measurement(
            background_id, "platelets", 200, MIDNIGHT_HOUR + 24 * (day + 5) + (5 if day < 6 else 4)
        )
        if day % 2:
            hospital.add_measurement(background_id, "platelets", 200, 24 * (day + 5) + day / 60)

    def add_case(case, variable, value, hours, **columns):
        person_ids[case] = hospital.add_patient()
        hospital.add_measurement(person_ids[case], variable, value, hours, **columns)

    # The prediction is at 08:30 on the second day, and each timestamp is before it.
    add_case("noon", "creatinine", 9, MIDNIGHT_HOUR + 12)
    add_case("any_minute", "bun", 90, MIDNIGHT_HOUR + 8 + 17 / 60)
    add_case("midnight_beside_round", "potassium", 7.5, MIDNIGHT_HOUR)
    add_case("round_beside_midnight", "potassium", 6.5, MIDNIGHT_HOUR + 6)
    add_case("round", "lactate", 8, MIDNIGHT_HOUR + 6)
    add_case("local_midnight", "platelets", 20, MIDNIGHT_HOUR + 5)
    add_case("end_of_day", "weight", 70, MIDNIGHT_HOUR - 1 / 3600)
    add_case("date_column", "heart_rate", 150, None, measurement_date=to_timestamp(MIDNIGHT_HOUR + 2))
    for case, placeholder in [
        ("sql_epoch", "1900-01-01"),
        ("unix_epoch", "1970-01-01"),
        ("before_birth", "1920-02-03"),
    ]:
        for hours, value in [(1, 131), (23, 160)]:
            columns = {
                "measurement_datetime": f"{placeholder} 12:00:00",
                "measurement_date": to_timestamp(hours).date(),
            }
            person_id = person_ids[case] = person_ids.get(case) or hospital.add_patient()
            hospital.add_measurement(person_id, "heart_rate", value, **columns)
    for minute in range(60):
        hospital.add_measurement(
            background_id,
            "heart_rate",
            80,
            None,
            measurement_datetime=to_timestamp(1) + timedelta(minutes=minute),
        )
    return Cases(hospital, person_ids)


@pytest.fixture(scope="module")
def source(cases, tmp_path_factory):
    return cases.hospital.write_csv(tmp_path_factory.mktemp("padding") / "omop")


@pytest.fixture(scope="module")
def built_project(source):
    studies = {"s": {"window_after_hours": [24, 29, 48], "outcome": "hospital_death"}}
    return build_from_template(source.parent, source, SELECTOR, studies=studies)


@pytest.mark.parametrize(
    ("case", "feature", "expected"),
    [
        ("noon", "creatinine max", [None, None, 9]),
        ("any_minute", "bun max", [None, None, 90]),
        ("midnight_beside_round", "potassium max", [None, None, 7.5]),
        ("round_beside_midnight", "potassium max", [6.5] * 3),
        ("round", "lactate max", [8] * 3),
        ("local_midnight", "platelets max", [None, None, 20]),
        ("end_of_day", "weight hours_since_last", [24, 29, 48]),
        ("date_column", "heart_rate max", [None, None, 150]),
        ("sql_epoch", "heart_rate max", [131, 131, 160]),
        ("unix_epoch", "heart_rate max", [131, 131, 160]),
        ("before_birth", "heart_rate max", [131, 131, 160]),
    ],
)
def test_padded_value_is_available_at_end_of_day(built_project, cases, case, feature, expected):
    assert [
        built_project.get_feature(f"s_{hours}h", cases.person_ids[case], feature) for hours in (24, 29, 48)
    ] == expected


def test_padding_is_audited_and_setting_overrides_it(built_project, source, cases, tmp_path):
    query = "select distinct value, is_set from inferences where inference = 'time_padding' order by all"
    assert built_project.fetch_rows(query) == [
        (time, False) for time in ["00:00", "04:00", "05:00", "08:17", "12:00"]
    ]

    project = build_from_template(tmp_path, source, SELECTOR, time_padding={"measurement": ["06:00"]})
    assert project.fetch_rows(query) == [("06:00", True)]
    assert project.get_feature("s", cases.person_ids["round"], "lactate") is None
    assert project.get_feature("s", cases.person_ids["midnight_beside_round"], "potassium max") == 7.5


def test_numeric_time_of_day_raises_error(source, tmp_path):
    error = try_build(Project(tmp_path), source, "wardcast_stg_time_padding", time_padding={"death": [720]})
    assert 'time_padding.death must list times of day in quotes, such as "12:00", not 720' in error
