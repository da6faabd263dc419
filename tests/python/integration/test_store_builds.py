"""Stored models as dbt uses them: from one project to another, with their studies and dictionary entries."""

import hashlib
import json
import shutil
from pathlib import Path
from typing import NamedTuple

import duckdb
import numpy as np
import pytest

from harness import ROOT, Project
from omop import DEATH_AT_24H, Hospital, to_timestamp
from reports import get_section_text, read_report
from sql_builds import build_sql, try_build
from wardcast.pipelines.fit_tables import SCHEMAS

pytestmark = pytest.mark.usefixtures("single_worker")

FIXTURE = ROOT / "tests/python/stored_models/format_1"
LOCAL_CONCEPT, LOCAL_HEART_RATE, RESPIRATORY_RATE = 2000000020, 2000000021, 3024171
TRAINING_SETTINGS = {
    "studies": {
        "it's/mine": DEATH_AT_24H["s"]
        | {
            "window_before_hours": 2,
            "eligibility": {"min_age": 18, "from": "2020-01-01"},
            "variables": ["heart_rate", "lactate", "breaths"],
            "learners": "logistic_regression",
            "second_level": "logistic",
            "folds": 3,
            "baselines": [],
            "shortcut_checks": False,
            "explanations": False,
        }
    },
    "dictionary": {
        "lactate": {"turnaround_minutes": 300, "max": 20, "site_unit": "mmol/L"},
        "breaths": {"group": "vital", "concepts": [RESPIRATORY_RATE, LOCAL_CONCEPT], "unit": "/min", "min": 1, "max": 90},
    },
}  # fmt: skip


class TrainingSite(NamedTuple):
    project: Project
    source: Path
    model_directory: Path


def build_models(directory, source, *targets, **settings):
    """Build the seeds and the ancestor models of `targets`. The shared builds run their tests."""
    models = " ".join(f"+{target},resource_type:model" for target in targets)
    return build_sql(directory, source, f"{models} resource_type:seed", **settings)


def generate_patients(person_count, has_outcomes=True, hours_apart=24, first_hour=0):
    """Yield (hospital, person_id, start hour, heart rate) for each person. Heart rate raises the risk."""
    hospital, generator = Hospital(), np.random.default_rng(0)
    for index in range(person_count):
        start, person_id = first_hour + index * hours_apart, hospital.add_person()
        end = start + 100 if has_outcomes else None
        hospital.add_visit_detail(person_id, hospital.add_visit(person_id, start, end), start, end)
        heart_rate = round(generator.normal(90, 12), 1)
        if heart_rate + generator.normal(0, 8) > 97 and has_outcomes:
            hospital.add_death(person_id, end)
        yield hospital, person_id, start, heart_rate


@pytest.fixture(scope="module")
def training_site(tmp_path_factory):
    directory, generator = tmp_path_factory.mktemp("training"), np.random.default_rng(1)
    for hospital, person_id, start, heart_rate in generate_patients(150):
        hospital.add_measurement(person_id, "heart_rate", heart_rate, start - 1)
        hospital.add_measurement(
            person_id, "heart_rate", heart_rate / 5, start + 1, measurement_concept_id=RESPIRATORY_RATE
        )
        # Only by this site's dictionary entry is the second value too high and the third too late.
        for hours, lactate in [(1, generator.uniform(1, 4)), (2, 25), (22, 9)] if start % 240 else []:
            hospital.add_measurement(person_id, "lactate", round(lactate, 2), start + hours)
    source = hospital.write_csv(directory / "omop")
    project = build_models(
        directory / "project", source, "wardcast_scores", "wardcast_stored_models", **TRAINING_SETTINGS
    )
    return TrainingSite(
        project, source, project.directory / project.fetch_value("select path from stored_models")
    )


def test_second_build_skips_fit_and_full_refresh_reproduces_results_and_keeps_model(training_site):
    project, source, model_directory = training_site
    tables = ["wardcast_int_fit_results", *(f"wardcast_fit__{name}" for name in SCHEMAS)]

    def fetch_fit_tables():
        return {table: project.fetch_rows(f"from main_internal.{table} order by all") for table in tables}

    expected, stored_at = fetch_fit_tables(), (model_directory / "arrays.npz").stat().st_mtime_ns
    assert expected["wardcast_fit__predictions"] and len(expected["wardcast_fit__scores"]) == 150

    def count_fits_after(*command):
        assert (
            try_build(
                project,
                source,
                "wardcast_int_store_studies wardcast_int_fit_results",
                *command,
                **TRAINING_SETTINGS,
            )
            == ""
        )
        assert fetch_fit_tables() == expected
        return (project.directory / "logs/dbt.log").read_text().count(": fitting 150 episodes")

    assert count_fits_after("run") == 1
    assert count_fits_after("run --full-refresh") == 2
    assert (model_directory / "arrays.npz").stat().st_mtime_ns == stored_at
    assert model_directory.parent == project.directory / "model_store/it's%2Fmine"


def test_stored_dictionary_omits_site_specific_settings(training_site):
    entries = json.loads((training_site.model_directory / "model.json").read_text())["dictionary"]["entries"]
    assert {name: entry["changes"] for name, entry in entries.items()} == {
        "heart_rate": {},
        "lactate": {"turnaround_minutes": 300, "max": 20},
        "breaths": {"group": "vital", "concepts": [RESPIRATORY_RATE], "unit": "/min", "min": 1, "max": 90},
        "respiratory_rate": {"remove_concepts": [RESPIRATORY_RATE]},
    }


def test_replay_with_stored_model_reproduces_risks_and_evaluates_no_training_row(training_site, tmp_path):
    training_project, source, model_directory = training_site
    model_copy = shutil.copytree(model_directory, tmp_path / "it's a [model]")
    project = build_models(
        tmp_path / "second",
        source,
        "wardcast_int_score_log",
        "wardcast_predictions",
        studies={"again": {"use_model": str(model_copy)}},
        data_ends_at=str(to_timestamp(24 * 100 + 12)),
        score_log="log/scores.duckdb",
    )
    original = dict(training_project.fetch_rows("select episode_id, risk from scores"))
    replayed = dict(project.fetch_rows("select episode_id, risk from scores where is_training_row"))
    assert len(replayed) == 100
    assert replayed == pytest.approx({key: original[key] for key in replayed}, abs=1e-12)
    assert project.fetch_rows("from predictions") == []
    with duckdb.connect(project.directory / "log/scores.duckdb") as log:
        logged = log.sql("select count(*), model_version, data_ends_at from score_log group by all")
        assert logged.fetchall() == [(100, model_directory.name, to_timestamp(24 * 100 + 12))]


def test_new_site_is_scored_with_local_concepts_missing_variable_and_drift(training_site, tmp_path):
    generator = np.random.default_rng(2)
    for hospital, person_id, start, heart_rate in generate_patients(
        240, has_outcomes=False, hours_apart=9, first_hour=640
    ):
        is_june = to_timestamp(start + 24).month == 6
        local_columns = {
            "measurement_concept_id": LOCAL_HEART_RATE,
            "unit_concept_id": 0,
            "unit_source_value": "per 30 s",
        }
        hospital.add_measurement(
            person_id, "heart_rate", (heart_rate + 30 * is_june) / 2, start + 1, **local_columns
        )
        # The training site's local concept has a different meaning here.
        hospital.add_measurement(person_id, "heart_rate", 20, start + 1, measurement_concept_id=LOCAL_CONCEPT)
        if not is_june:
            hospital.add_measurement(person_id, "lactate", generator.uniform(1, 4), start + 1)
    project = build_models(
        tmp_path / "third",
        hospital.write_csv(tmp_path / "omop"),
        "wardcast_drift",
        "wardcast_drivers",
        "wardcast_splits",
        studies={"new": {"use_model": str(training_site.model_directory)}},
        data_ends_at="2020-07-01",
        dictionary={
            "heart_rate": {"concepts": LOCAL_HEART_RATE, "conversions": {"per 30 s": {"multiply_by": 2}}}
        },
    )
    assert (
        project.fetch_value("select count(*) from scores where risk between 0 and 1 and not is_training_row")
        == 240
    )
    assert project.fetch_value("select count(distinct episode_id) from drivers") == 240
    assert project.fetch_rows("select split, reason from splits") == [
        ("external", "no episode has a known outcome")
    ]
    assert project.fetch_rows("select variable from drift where status = 'absent'") == [("breaths",)]
    query = "select month(month), variable, status from drift where variable in ('heart_rate', 'lactate') and month is not null order by all"
    assert project.fetch_rows(query) == [
        *((month, variable, "stable") for month in (4, 5) for variable in ("heart_rate", "lactate")),
        (6, "heart_rate", "values_drifted"),
        (6, "lactate", "recording_drifted"),
    ]
    june, may = (
        project.fetch_value("select mean from drift where variable = 'risk' and month(month) = ?", month) for month in (6, 5)
    )  # fmt: skip
    assert june > may + 0.1


NO_DEATHS_REASON = (
    "no episode has a known outcome, because the source has no such deaths in the death table, in person or as "
    "discharge codes. Export the death table, or add the discharge concept to concept_roles.died"
)


@pytest.mark.parametrize(
    ("discharge_concept_id", "study_settings", "reason"),
    [
        (0, {}, NO_DEATHS_REASON),
        (8536, {"trained_here": True}, "the model may have learnt from everyone with an outcome"),
        (8536, {}, None),
    ],
)
def test_stays_without_deaths_are_scored_and_split_gives_its_reason(
    discharge_concept_id, study_settings, reason, training_site, tmp_path
):
    hospital = Hospital()
    for index in range(30):
        start, person_id = 9000 + index, hospital.add_person()
        visit_id = hospital.add_visit(
            person_id, start, start + 99, discharged_to_concept_id=discharge_concept_id
        )
        hospital.add_visit_detail(person_id, visit_id, start, start + 99)
        hospital.add_measurement(person_id, "heart_rate", 70 + index, start + 1)
    source = hospital.write_csv(tmp_path / "omop")
    (source / "death.csv").write_text("person_id,death_date\n")
    settings = make_use_model_settings(
        training_site.model_directory, bootstrap_resamples=100, explanations=False, **study_settings
    )
    project = build_models(
        tmp_path / "project",
        source,
        "wardcast_splits",
        "wardcast_scores" if reason else "wardcast_reports",
        **settings,
    )
    assert project.fetch_value("select count(*) from scores") == 30
    assert project.fetch_rows("select reason from splits") == [(reason,)]
    if reason is None:
        assert get_section_text(read_report(project, "new"), "summary")


def make_use_model_settings(directory=FIXTURE, **settings):
    return {"studies": {"new": {"use_model": str(directory)} | settings}}


TWO_STUDIES = {"studies": make_use_model_settings()["studies"] | DEATH_AT_24H}


@pytest.mark.parametrize(
    ("settings", "expected_message"),
    [
        (make_use_model_settings(FIXTURE.parent), "studies.new.use_model: there is no model.json"),
        (
            make_use_model_settings(window_after_hours=6),
            "studies.new.window_after_hours does not go with use_model",
        ),
        (make_use_model_settings(outcome="icu_death"), "studies.new.outcome comes with the model"),
        (
            make_use_model_settings(anchor={"cohort": 1}),
            "studies.new.anchor comes with the model, and is icu_admission",
        ),
        (
            make_use_model_settings() | {"dictionary": {"heart_rate": {"max": 200}}},
            "heart_rate.max to be 320.0, as in training",
        ),
        (TWO_STUDIES, 'dictionary.temperature: {"max": 44}, which would change study s too'),
        (
            make_use_model_settings() | {"score_log": "wardcast.duckdb"},
            "score_log must not have the name of the database",
        ),
    ],
)
def test_invalid_use_model_setting_raises_error(settings, expected_message, training_site, tmp_path):
    assert expected_message in try_build(
        Project(tmp_path), training_site.source, "+wardcast_int_settings_errors", **settings
    )


@pytest.mark.parametrize(
    ("name", "transform", "expected_message"),
    [
        ("model.json", lambda text: text.replace(b'"format": 1', b'"format": 2'), "Upgrade wardcast"),
        ("model.json", lambda text: text[:100] + b"\xff", "model.json does not match its checksum"),
        ("arrays.npz", lambda text: text[:-1], "arrays.npz does not match its checksum"),
    ],
)
def test_corrupt_or_newer_model_fails_build_before_any_table_is_created(
    name, transform, expected_message, training_site, tmp_path
):
    directory = shutil.copytree(FIXTURE, tmp_path / "model")
    (directory / name).write_bytes(transform((directory / name).read_bytes()))
    project = Project(tmp_path)
    assert expected_message in try_build(
        project, training_site.source, "*", **make_use_model_settings(directory)
    )
    assert project.fetch_rows("from duckdb_tables()") == []


def copy_model(directory, entries=None, **study):
    """Copy FIXTURE to `directory`, with `study` and `entries` merged into its metadata."""
    shutil.copytree(FIXTURE, directory)
    metadata = json.loads((directory / "model.json").read_text())
    metadata["study"] |= study
    metadata["dictionary"]["entries"] |= entries or {}
    text = json.dumps(metadata, indent=1).encode()
    (directory / "model.json").write_bytes(text)
    with open(directory / "checksums.txt", "a") as checksums:
        checksums.write(f"{hashlib.sha256(text).hexdigest()}  model.json\n")
    return directory


def make_custom_event(definition=None, **changes):
    entry = {"is_shipped": False, "definition": definition or {}, "changes": {"group": "event"} | changes}
    return {
        "entries": {"culture": entry},
        "outcome": {"kind": "event", "event": "culture", "within_hours": 48},
    }


@pytest.mark.parametrize(
    ("study", "expected_message"),
    [
        ({"anchor": {"kind": "cohort", "cohort": 3}}, "Set a local cohort id, as in anchor: {cohort: 12}"),
        (make_custom_event(), "dictionary.culture needs concepts"),
        (
            make_custom_event({"value_concepts": "set"}, concepts=[1]),
            "dictionary.culture.value_concepts to be set",
        ),
    ],
)
def test_missing_site_specific_ids_for_anchor_or_outcome_raise_error(
    study, expected_message, training_site, tmp_path
):
    settings = make_use_model_settings(copy_model(tmp_path / "model", **study))
    assert expected_message in try_build(
        Project(tmp_path), training_site.source, "+wardcast_int_settings_errors", **settings
    )


def test_learner_class_and_outcome_model_in_stored_metadata_are_ignored(training_site, tmp_path):
    study = {
        "learners": [{"name": "x", "class": "their.Learner"}],
        "outcome": {"kind": "model", "model": "theirs"},
    }
    settings = make_use_model_settings(copy_model(tmp_path / "model", **study))
    project = build_models(
        tmp_path,
        training_site.source,
        "wardcast_int_study_settings",
        "wardcast_int_custom_labels",
        **settings,
    )
    assert "their" not in project.fetch_value(
        "select settings from main_internal.wardcast_int_study_settings"
    )
    assert project.fetch_rows("from main_internal.wardcast_int_custom_labels") == []


def test_custom_variable_of_stored_model_is_not_in_other_studies(training_site, tmp_path):
    dictionary_settings = {"dictionary": {"temperature": {"max": 44}}}
    project = build_models(
        tmp_path,
        training_site.source,
        "wardcast_int_study_variables",
        "wardcast_int_settings_errors",
        **TWO_STUDIES | dictionary_settings,
    )
    query = "select study from main_internal.wardcast_int_study_variables where variable = ? order by 1"
    assert project.fetch_rows(query, "pain") == [("new",)]
    assert project.fetch_rows(query, "temperature") == [("new",), ("s",)]
