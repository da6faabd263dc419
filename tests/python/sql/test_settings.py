"""An invalid setting raises an error that names it, before any source table is staged."""

import pytest

from harness import Project
from omop import DEATH_AT_24H, Hospital
from sql_builds import build_from_template, try_build


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    hospital = Hospital()
    hospital.add_measurement(hospital.add_patient(), "heart_rate", 80)
    return hospital.write_csv(tmp_path_factory.mktemp("settings") / "omop")


def make_study(**changes):
    return {"studies": {"mine": DEATH_AT_24H["s"] | changes}}


@pytest.mark.parametrize(
    ("settings", "expected_message"),
    [
        (make_study(window_afterhours=6), 'studies.mine has no setting "window_afterhours"'),
        (make_study(window_before_hours=-1), "studies.mine.window_before_hours must be at least 0"),
        (make_study(folds=2), "studies.mine.folds must be greater than or equal to 3, not 2"),
        (make_study(outcome="death"), "studies.mine.outcome must be one of hospital_death"),
        (make_study(outcome={"stay_over_days": 1}), "studies.mine: window_after_hours (24) already reveals"),
        (make_study(anchor="hospital_discharge"), "studies.mine: anchor hospital_discharge already reveals"),
        (make_study(outcome={"readmission_within_days": 30}), "Set anchor: hospital_discharge"),
        (make_study(anchor={"value": "lactate"}), "studies.mine.anchor needs exactly one of: over, under"),
        (
            make_study(variables=["lactat"]),
            'studies.mine: variables names "lactat", which is not in the dictionary',
        ),
        (make_study(anchor={"event": "lactate"}), "is not an event"),
        (
            make_study(architecture="paper", add_variables=["ventilation"]),
            "which architecture paper cannot use",
        ),
        (
            make_study(architecture="paper", variables=["lactate", "age"]),
            '"age", which architecture paper cannot',
        ),
        (
            make_study(scores={"ensemble_recalibrated": {"path": "scores.csv", "column": "value"}}),
            "has the name of a built-in model",
        ),
        ({"source_timezone": "Paris"}, 'source_timezone "Paris" is not a zone name'),
        ({"studys": {}}, "Did you mean studies?"),
        ({"data_ends_at": "2020-02-30"}, "data_ends_at"),
        ({"dictionary": {"pain": {"group": "vital", "concepts": 1}}}, "dictionary.pain needs a unit"),
        ({"postgres_schema": "cdm"}, "postgres_schema and omop_path each name a source"),
        ({"postgres_host": "db"}, "give the server and credentials in the environment"),
    ],
)
def test_invalid_setting_raises_error_before_staging(settings, expected_message, source, tmp_path):
    project = Project(tmp_path)
    assert expected_message in try_build(project, source, "+path:models/staging", **settings)
    assert project.list_tables("main_staging") == []


def make_range(count):
    return list(range(1, count + 1))


def make_entries(count, settings):
    return {f"n{index}": settings for index in range(count)}


def make_grid(before, after):
    return {"window": {"before_hours": make_range(before), "after_hours": make_range(after)}}


@pytest.mark.parametrize(
    ("settings", "expected_message"),
    [
        (
            {"studies": make_entries(10_000, DEATH_AT_24H["s"])},
            "10,000 studies, counting one for each prediction time. The limit is 500",
        ),
        (
            {"studies": make_entries(3, DEATH_AT_24H["s"] | {"window_after_hours": make_range(167)})},
            "has 501 studies",
        ),
        (
            make_study(design=make_grid(1000, 1000)),
            "design.window.before_hours has 1,000 items. The limit is 64",
        ),
        (
            make_study(design=make_grid(8, 8), window_after_hours=make_range(16)),
            "1,024 window grid points in total. The limit is 1,000",
        ),
        (make_study(design=make_grid(8, 8), eligibility={"care_sites": make_range(308)}), "has 20,020 names"),
        (make_study(scores=make_entries(51, {})), "scores has 51 items. The limit is 50"),
        (make_study(action="x" * 500_000), "characters. The limit is 500,000"),
        ({"dictionary": make_entries(1001, {})}, "dictionary has 1,001 items. The limit is 1,000"),
        ({"icu_care_sites": [1] * 20_001}, "icu_care_sites has 20,001 items. The limit is 20,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_setting_over_size_limit_raises_error(settings, expected_message, source, tmp_path):
    assert expected_message in try_build(Project(tmp_path), source, "wardcast_int_study_settings", **settings)


def test_build_without_source_fails_and_keeps_real_episodes(source, tmp_path):
    project = build_from_template(tmp_path, source, "+wardcast_episodes")
    expected = project.fetch_rows("from episodes")
    assert "holds results from real data" in try_build(Project(tmp_path), None, "*")
    assert project.fetch_rows("from episodes") == expected
