"""A version depends only on what changes the model. Updates to its directory leave it loadable."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from cohorts import FAST_SETTINGS, make_cohort, make_study_tables, run_training
from harness import ROOT
from wardcast.model_store import repository
from wardcast.model_store.repository import load_model, update_model
from wardcast.pipelines import train

pytestmark = pytest.mark.usefixtures("single_worker")

MATRIX = make_cohort(person_count=120)


def fit_model(model_store, previous=None, **settings):
    tables = make_study_tables(MATRIX, episodes={"site": np.arange(120) % 3}, **FAST_SETTINGS | settings)
    results = run_training(tables, model_store=model_store, previous=previous)
    return Path(results["stored_models"]["path"].item()), results


@pytest.fixture(scope="module")
def version(tmp_path_factory):
    return fit_model(tmp_path_factory.mktemp("store"))[0].name


@pytest.mark.parametrize(
    "settings",
    [
        {"intended_use": "Triage", "action": "Call the registrar", "bootstrap_resamples": 200},
        {"validation": ["site", "temporal"], "explanations": True, "shortcut_checks": True},
        {"baselines": ["prevalence", "xgboost"], "scores": {"sofa": np.arange(120.0)}},
    ],
)
def test_version_ignores_reporting_and_validation_settings(settings, version, tmp_path):
    assert fit_model(tmp_path, **settings)[0].name == version


@pytest.mark.parametrize(
    "settings",
    [
        {"scaling": "standard"},
        {"threshold": {"risk": 0.3}},
        {"window_after_hours": 6},
        {"eligibility": {"min_age": 18}},
    ],
)
def test_version_depends_on_scaling_threshold_window_and_eligibility(settings, version, tmp_path):
    assert fit_model(tmp_path, **settings)[0].name != version


def test_version_ignores_study_name_and_numeric_type(tmp_path):
    directories = [
        fit_model(tmp_path, study=name, window_after_hours=hours)[0]
        for name, hours in [("a", 24), ("b", 24.0)]
    ]
    assert directories[0].name == directories[1].name


def test_edited_description_updates_stored_model_without_refit(tmp_path, monkeypatch):
    directory, results = fit_model(tmp_path, action="Call")
    monkeypatch.setattr(train, "fit_study", lambda *_: pytest.fail("the study was fitted again"))
    assert fit_model(tmp_path, results, action="Page the registrar")[0] == directory
    assert load_model(directory).metadata["study"]["action"] == "Page the registrar"


def test_new_baseline_is_appended_to_stored_model(tmp_path):
    directory, _ = fit_model(tmp_path, baselines=["prevalence"])
    risks = load_model(directory).ensemble.predict_risks(MATRIX)
    fit_model(tmp_path, baselines=["xgboost"])
    updated, fresh = (
        load_model(directory),
        load_model(fit_model(tmp_path / "fresh", baselines=["xgboost"])[0]),
    )
    assert set(updated.baselines) == {"prevalence", "xgboost"}
    assert np.array_equal(updated.ensemble.predict_risks(MATRIX), risks)
    assert np.array_equal(
        updated.baselines["xgboost"].predict_risks(MATRIX), fresh.baselines["xgboost"].predict_risks(MATRIX)
    )


def test_model_loads_after_each_write_of_an_update(tmp_path, monkeypatch):
    directory = shutil.copytree(ROOT / "tests/python/stored_models/format_1", tmp_path / "model")
    original, write_file, loaded_risks = load_model(directory), repository.write_file, []
    inputs = original.reference.typical_episode

    def write_and_load(*arguments):
        write_file(*arguments)
        loaded_risks.append(load_model(directory).ensemble.predict_risks(inputs).item())

    monkeypatch.setattr(repository, "write_file", write_and_load)
    update_model(directory, {"action": "Call"}, {"copy": original.baselines["xgboost"]})
    assert loaded_risks == [original.ensemble.predict_risks(inputs).item()] * 5
    assert json.loads((directory / "model.json").read_text())["study"]["action"] == "Call"
    assert len((directory / "checksums.txt").read_text().splitlines()) == 3
