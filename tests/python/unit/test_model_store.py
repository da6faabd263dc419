"""The model store without dbt: saving, load errors, caching, external validation and recalibration."""

import hashlib
import io
import os
import pickle
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from cohorts import (
    FAST_SETTINGS,
    assert_results_equal,
    get_column_indexes,
    make_cohort,
    make_study_tables,
    run_training,
)
from harness import ROOT
from wardcast.exceptions import ValidationError
from wardcast.ml import inspection
from wardcast.ml.arrays import to_log_odds, to_risk
from wardcast.ml.matrix import Matrix
from wardcast.model_store.repository import get_model_directory, load_model, read_files
from wardcast.model_store.source_digests import compute_source_digests, find_seen_people
from wardcast.parallel.pool import Pool
from wardcast.pipelines import train
from wardcast.pipelines.score_log import append_scores

pytestmark = pytest.mark.usefixtures("single_worker")

STORED_MODELS_DIRECTORY = ROOT / "tests/python/stored_models"


def select_rows(results, name, **filters):
    rows = results[name]
    for column, value in filters.items():
        rows = rows[rows[column] == value]
    return rows.reset_index(drop=True)


def get_stored_path(results, role="fitted"):
    return Path(select_rows(results, "stored_models", role=role)["path"].item())


def score_with_model(directory, matrix, name="external", model_store=None, **settings):
    study = make_study_tables(matrix, name, **FAST_SETTINGS | {"use_model": str(directory)} | settings)
    return run_training(study, model_store=model_store)


@pytest.fixture(scope="module")
def trained_model(tmp_path_factory):
    """Train every built-in learner on 300 people, of whom the last 20 are unlabelled."""
    matrix = make_cohort(person_count=300)
    matrix.labels[280:] = -1
    study = make_study_tables(
        matrix, folds=3, shortcut_checks=False, baselines=["prevalence", "xgboost", "saps2"]
    )
    results = run_training(study, model_store=tmp_path_factory.mktemp("store"))
    return matrix, results, get_stored_path(results)


def test_stored_model_reproduces_risks_drivers_and_reasons(trained_model):
    matrix, fitted, directory = trained_model
    scored = score_with_model(directory, matrix, "study", explanations=True)
    for name, exact_columns, float_column in [
        ("scores", ["episode_id", "reason"], "risk"),
        ("drivers", ["episode_id", "rank", "variable"], "contribution"),
        ("fits", ["model_version"], "threshold"),
    ]:
        assert select_rows(scored, name)[exact_columns].equals(select_rows(fitted, name)[exact_columns])
        assert (
            np.abs(select_rows(scored, name)[float_column] - select_rows(fitted, name)[float_column]).max()
            < 1e-12
        )


def test_format_1_model_reproduces_recorded_risks():
    directory = STORED_MODELS_DIRECTORY / "format_1"
    model, expected = load_model(directory), np.load(STORED_MODELS_DIRECTORY / "format_1_risks.npz")
    # The fixture contains every stored type of format 1.
    kinds = set(re.findall(r'"kind":"(\w+)"', (directory / "structure.json").read_text()))
    assert len(kinds - {"array", "mapping"}) == 17
    row_count = len(expected["values"])
    matrix = Matrix(
        expected["values"], model.reference.inputs, np.arange(row_count), np.zeros(row_count, np.int8)
    )
    for name in ("ensemble", "prevalence", "logistic_regression", "xgboost"):
        stack = model.baselines.get(name, model.ensemble)
        assert inspection.predict_risks(stack, matrix, Pool()) == pytest.approx(expected[name], abs=1e-6)


def test_stored_model_contains_no_ids_feature_ranges_patient_rows_or_small_bins(trained_model):
    matrix, _, directory = trained_model
    with np.load(directory / "arrays.npz", allow_pickle=False) as arrays:
        trees = arrays["uint8"].tobytes().decode()
        stored_values = np.concatenate(
            [arrays[name].astype(np.float32) for name in arrays if name != "uint8"]
        )
    text = trees + (directory / "model.json").read_text() + (directory / "structure.json").read_text()
    assert "study-" not in text
    assert str(matrix.person_ids[0])[:14] not in text
    assert "feature_infos=none" in text and "feature_infos=[" not in text
    # A stored median can equal one patient's value, so up to two matches per row are allowed.
    measured = matrix.values[
        :, [index for index, column in enumerate(matrix.columns) if column.aggregate != "count"]
    ]
    assert np.isin(measured, stored_values[~np.isnan(stored_values)]).sum(axis=1).max() <= 2
    reference = load_model(directory).reference
    assert min(distribution.counts.min() for distribution in (*reference.distributions, reference.risks)) > 10


def replace_model_file(directory, name, content):
    """Replace file `name` with `content`, and append a matching checksum."""
    (directory / name).write_bytes(content)
    with open(directory / "checksums.txt", "a") as checksums:
        checksums.write(f"{hashlib.sha256(content).hexdigest()}  {name}\n")


@pytest.mark.parametrize("name", ["model.json", "structure.json", "arrays.npz", "checksums.txt"])
@pytest.mark.parametrize("scenario", ["truncated", "missing"])
def test_truncated_or_missing_file_raises_error(name, scenario, tmp_path):
    directory = shutil.copytree(STORED_MODELS_DIRECTORY / "format_1", tmp_path / "model")
    content = (directory / name).read_bytes()
    (directory / name).unlink()
    if scenario == "truncated":
        (directory / name).write_bytes(content[: len(content) // 2])
    with pytest.raises(ValidationError, match=r"is damaged|not a complete model"):
        load_model(directory)


def test_newer_format_is_reported_before_missing_files(tmp_path):
    model_metadata = (STORED_MODELS_DIRECTORY / "format_1/model.json").read_text()
    (tmp_path / "model.json").write_text(model_metadata.replace('"format": 1', '"format": 2'))
    with pytest.raises(ValidationError, match=r"has format 2.*Upgrade wardcast"):
        load_model(tmp_path)


def test_loading_rejects_pickled_arrays_and_unregistered_types(tmp_path, monkeypatch):
    for name in ("load", "loads"):
        monkeypatch.setattr(pickle, name, lambda *_, **__: pytest.fail("pickle was called"))
    buffer = io.BytesIO()
    np.savez(buffer, float64=np.array([{}], dtype=object))
    for name, content in [
        ("arrays.npz", buffer.getvalue()),
        ("structure.json", b'[{"kind": "Path"}, 0, 0]'),
    ]:
        directory = shutil.copytree(STORED_MODELS_DIRECTORY / "format_1", tmp_path / name)
        replace_model_file(directory, name, content)
        with pytest.raises(ValidationError, match="cannot be decoded"):
            load_model(directory)


KILL_DURING_SAVE_SCRIPT = """
import os, signal, sys
from pathlib import Path
from wardcast.model_store.repository import load_model, save_model

model = load_model(Path(sys.argv[1]))
os.fsync = lambda _: os.kill(os.getpid(), signal.SIGKILL)
save_model(model, Path(sys.argv[2]))
"""


@pytest.mark.skipif(os.name == "nt", reason="needs SIGKILL")
def test_killed_save_leaves_no_partial_version_and_next_build_succeeds(tmp_path):
    study = make_study_tables(make_cohort(person_count=90), **FAST_SETTINGS)
    first = get_stored_path(run_training(study, model_store=tmp_path / "first"))
    directory = get_model_directory(tmp_path / "second", "study", first.name)
    killed = subprocess.run([sys.executable, "-c", KILL_DURING_SAVE_SCRIPT, first, directory])
    assert killed.returncode == -signal.SIGKILL
    assert [path.name.startswith(".unfinished") for path in directory.parent.iterdir()] == [True]
    assert get_stored_path(run_training(study, model_store=tmp_path / "second")) == directory
    assert read_files(directory) == read_files(first)


def test_study_names_map_to_distinct_directories_in_the_store(tmp_path):
    names = ["a/b", "a%2Fb", "..", ".", "it's <b>", "a\\b", "a.", "a"]
    directories = {get_model_directory(tmp_path, name, "v").resolve().parent for name in names}
    assert len(directories) == len(names)
    assert {directory.parent for directory in directories} == {tmp_path.resolve()}


def test_plug_in_is_evaluated_but_not_stored_or_cached(tmp_path, monkeypatch):
    bayes = {"name": "bayes", "class": "sklearn.naive_bayes.GaussianNB", "parameters": None}
    study = make_study_tables(make_cohort(person_count=90), **FAST_SETTINGS | {"learners": [bayes]})
    results = run_training(study, model_store=tmp_path)
    assert (
        len(select_rows(results, "predictions", model="ensemble"))
        == len(select_rows(results, "scores"))
        == 90
    )
    assert "plug-in learner (bayes)" in select_rows(results, "stored_models")["reason"].item()
    assert list(tmp_path.iterdir()) == []
    assert is_refitted(study, results, tmp_path, monkeypatch)


def is_refitted(study, previous, model_store, monkeypatch):
    class FitCalledError(Exception):
        pass

    def raise_fit_called(*_):
        raise FitCalledError

    monkeypatch.setattr(train, "fit_study", raise_fit_called)
    try:
        assert_results_equal(
            run_training(study, shuffle_seed=1, model_store=model_store, previous=previous), previous
        )
    except FitCalledError:
        return True
    return False


def make_modified_study(change=None):
    """Row 0 is for training, 80 is in the holdout and 89 has no label."""
    matrix = make_cohort(person_count=90)
    matrix.labels[89] = -1
    arguments = {"untimed": matrix.values.copy(), "scores": {"sofa": np.arange(90.0)}} | FAST_SETTINGS
    episodes = {"is_holdout": np.arange(90) // 5 == 16, "saps2_risk": np.full(90, 0.1)}
    match change:
        case ("value", row):
            matrix.values[row, 1] += 1
        case ("label", row):
            matrix.labels[row] = matrix.labels[row] != 1
        case "untimed":
            arguments["untimed"][0, 1] += 1
        case "score":
            arguments["scores"]["sofa"][0] = 7
        case "saps2":
            episodes["saps2_risk"][0] = 0.2
        case "holdout":
            episodes["is_holdout"][0] = True
        case "site":
            episodes["site"] = "north"
        case "label_known_at":
            episodes["label_known_at"] = pd.Timestamp("2021-01-01")
        case "setting":
            arguments["seed"] = 2
    return make_study_tables(matrix, episodes=episodes, **arguments)


@pytest.fixture(scope="module")
def cached_run(tmp_path_factory):
    model_store = tmp_path_factory.mktemp("cached")
    return run_training(make_modified_study(), model_store=model_store), model_store


def test_unchanged_study_uses_cached_results(cached_run, monkeypatch):
    assert not is_refitted(make_modified_study(), *cached_run, monkeypatch)


@pytest.mark.parametrize(
    "change",
    [
        *((field, row) for field in ("value", "label") for row in (0, 80, 89)),
        *("untimed", "score", "saps2", "holdout", "site", "label_known_at", "setting"),
    ],
)
def test_changed_input_invalidates_cache(change, cached_run, monkeypatch):
    assert is_refitted(make_modified_study(change), *cached_run, monkeypatch)


def test_version_depends_on_training_row_but_not_unlabelled_row(cached_run, tmp_path):
    def get_version(change):
        return get_stored_path(run_training(make_modified_study(change), model_store=tmp_path)).name

    assert get_version(("value", 89)) == get_stored_path(cached_run[0]).name != get_version(("value", 0))


def test_deleted_model_is_refitted_and_corrupt_model_raises_error(tmp_path, monkeypatch):
    results = run_training(make_modified_study(), model_store=tmp_path)
    (get_stored_path(results) / "arrays.npz").write_bytes(b"")
    with pytest.raises(ValidationError, match=r"arrays\.npz does not match"):
        is_refitted(make_modified_study(), results, tmp_path, monkeypatch)
    shutil.rmtree(get_stored_path(results))
    assert is_refitted(make_modified_study(), results, tmp_path, monkeypatch)


def test_external_validation_includes_stored_baselines_and_supplied_scores(trained_model):
    matrix = make_cohort(person_count=400, seed=1)
    results = score_with_model(
        trained_model[2],
        matrix,
        scores={"local": matrix.values[:, get_column_indexes("pulse")[1]]},
        explanations=True,
    )
    predictions = select_rows(results, "predictions")
    assert set(predictions["split"]) == {"external"}
    assert set(predictions["model"]) == set(select_rows(results, "models")["model"])
    aurocs = {
        model: roc_auc_score(matrix.labels, rows["risk"].fillna(rows["score"]))
        for model, rows in predictions.sort_values(
            "episode_id", key=lambda ids: ids.str.split("-").str[1].astype(int)
        ).groupby("model")
    }
    assert aurocs["ensemble"] > 0.8 and aurocs["xgboost"] > 0.75 and 0.55 < aurocs["local"] < 0.75
    assert list(select_rows(results, "predictions", model="prevalence")["risk"]) == pytest.approx(
        [trained_model[0].labels[:280].mean()] * 400
    )
    assert select_rows(results, "importances").sort_values("importance")["variable"].iloc[-1] == "lactate"
    assert not select_rows(results, "scores")["is_training_row"].any()


def test_validation_on_training_source_uses_only_unseen_people(trained_model):
    later_matrix = make_cohort(person_count=400, seed=1)
    # The last episode belongs to the first person, who is in the training data.
    later_matrix.person_ids[399] = later_matrix.person_ids[0]
    results = score_with_model(trained_model[2], later_matrix, "study")
    assert set(select_rows(results, "predictions")["episode_id"]) == {
        f"study-{index}" for index in range(300, 399)
    }
    assert select_rows(results, "scores")["is_training_row"].sum() == 301

    all_seen_results = score_with_model(trained_model[2], trained_model[0], "study")
    assert select_rows(all_seen_results, "predictions").empty
    assert "may have learnt from everyone" in select_rows(all_seen_results, "splits")["reason"].item()
    assert select_rows(
        score_with_model(trained_model[2], trained_model[0], "renumbered", trained_here=True), "predictions"
    ).empty


def test_training_source_is_detected_in_modified_later_extract():
    rng = np.random.default_rng(0)

    def make_episodes(name, episode_count, first_day):
        times = pd.Timestamp("2020-01-01") + pd.to_timedelta(first_day + 365 * rng.random(episode_count), "D")
        ids = [f"{name}{index}" for index in range(episode_count)]
        return pd.DataFrame(
            {"episode_id": ids, "person_id": rng.choice(2**62, episode_count), "anchor_at": times}
        )

    original_episodes = make_episodes("old", 2000, 0)
    sources, retained = (
        [compute_source_digests(original_episodes)],
        original_episodes.sample(frac=0.85, random_state=0),
    )
    extract = pd.concat(
        [retained, make_episodes("late entry", 50, 0), new_episodes := make_episodes("new", 3000, 366)]
    )
    seen_person_ids = set(find_seen_people(sources, extract, is_declared=False))
    assert seen_person_ids >= set(retained["person_id"]) and seen_person_ids.isdisjoint(
        new_episodes["person_id"]
    )
    assert len(find_seen_people(sources, make_episodes("other hospital", 2000, 0), is_declared=False)) == 0


@pytest.mark.parametrize("scenario", ["no episodes", "no labels", "one event", "all missing"])
def test_degenerate_source_is_scored(scenario, trained_model):
    matrix = make_cohort(person_count=60, seed=1)
    if scenario == "no episodes":
        matrix = matrix.take(np.arange(0))
    elif scenario == "all missing":
        matrix.values[:] = np.nan
    else:
        matrix.labels[:] = -1 if scenario == "no labels" else np.arange(60) == 0
    results = score_with_model(trained_model[2], matrix, recalibrate="intercept", explanations=True)
    assert select_rows(results, "scores")["risk"].between(0, 1).sum() == len(matrix)
    assert select_rows(results, "splits", split="external")["reason"].notna().item() == (
        scenario in ("no episodes", "no labels")
    )
    assert select_rows(results, "stored_models", role="recalibrated")["path"].isna().item() == (
        scenario != "all missing"
    )


def test_out_of_distribution_check_flags_anomalies_and_under_5_percent_of_rows(trained_model):
    matrix = make_cohort(person_count=500, seed=1)
    matrix.values[0, get_column_indexes("pulse")[1:]] = 9
    for variable in ("pulse", "lactate", "breaths"):
        matrix.values[1, get_column_indexes(variable)[1:]] = np.nan
    reasons = select_rows(score_with_model(trained_model[2], matrix), "scores")["reason"]
    assert list(reasons[:2]) == ["pulse outside the training range", "unusual pattern of values and gaps"]
    assert reasons.notna().mean() < 0.05


@pytest.mark.parametrize("method", ["intercept", "intercept_and_slope"])
def test_recalibration_corrects_mean_risk_and_stores_new_version(method, trained_model, tmp_path):
    directory, high_risk_matrix = trained_model[2], make_cohort(person_count=1500, intercept=0.3, seed=1)
    original_files = read_files(directory)
    results = score_with_model(directory, high_risk_matrix, model_store=tmp_path, recalibrate=method)
    original_risks, recalibrated_risks = (
        select_rows(results, "predictions", model=model)["risk"]
        for model in ("ensemble", "ensemble_recalibrated")
    )
    assert high_risk_matrix.labels.sum() / original_risks.sum() > 1.5
    assert high_risk_matrix.labels.sum() / recalibrated_risks.sum() == pytest.approx(1, abs=0.02)

    [stored_row] = select_rows(results, "stored_models", role="recalibrated").itertuples()
    assert stored_row.parent_version == directory.name != stored_row.model_version
    assert read_files(directory) == original_files
    rescored = score_with_model(stored_row.path, high_risk_matrix)
    expected = to_risk(stored_row.intercept + stored_row.slope * to_log_odds(original_risks))
    assert list(select_rows(rescored, "scores")["risk"]) == pytest.approx(list(expected))
    assert select_rows(rescored, "predictions").empty
    if method == "intercept":
        assert (stored_row.slope, expected.sum()) == (1, pytest.approx(high_risk_matrix.labels.sum()))
    else:
        reference = LogisticRegression(alpha=1e-9).fit(
            to_log_odds(original_risks)[:, None], high_risk_matrix.labels
        )
        assert (stored_row.intercept, stored_row.slope) == pytest.approx(
            (*reference.intercept_, *reference.coef_[0]), abs=0.02
        )


def test_recalibrated_risks_are_out_of_fold_by_person(trained_model, tmp_path):
    matrix = make_cohort(person_count=100, episodes_per_person=2, seed=1)
    results = score_with_model(trained_model[2], matrix, model_store=tmp_path, recalibrate="intercept")
    log_odds = to_log_odds(select_rows(results, "scores")["risk"])
    shifts = (
        to_log_odds(select_rows(results, "predictions", model="ensemble_recalibrated")["risk"]) - log_odds
    )
    for fold in (1, 2, 3):
        ids = select_rows(results, "memberships", split="recalibration", fold=fold, role="test")["episode_id"]
        is_test = np.isin(np.arange(200), ids.str.split("-").str[-1].astype(int))
        assert set(matrix.person_ids[is_test]).isdisjoint(matrix.person_ids[~is_test])
        assert np.ptp(shifts[is_test]) < 1e-6
        training_risks = to_risk(log_odds[~is_test] + shifts[is_test][0])
        assert training_risks.sum() == pytest.approx(matrix.labels[~is_test].sum())


def test_score_log_appends_changed_rows_and_rejects_other_database(tmp_path):
    def append_risks(version, **risks):
        keys = {"study": "s", "episode_id": list(risks), "model_version": version, "predict_at": 0}
        return append_scores(
            pa.table(pd.DataFrame(keys | {"risk": list(risks.values())})), tmp_path / "log.duckdb"
        )

    appended_counts = [
        append_risks("v1", a=0.1),
        append_risks("v1", a=0.1, b=0.2),
        append_risks("v1", a=0.3),
        append_risks("v1", a=0.1),
    ]
    assert [*appended_counts, append_risks("v1", a=0.1), append_risks("v2", a=0.1)] == [1, 1, 1, 1, 0, 1]
    with duckdb.connect(tmp_path / "log.duckdb") as log:
        risks = log.sql("select list(risk order by scored_at) from score_log where episode_id = 'a'")
        assert risks.fetchall() == [([0.1, 0.3, 0.1, 0.1],)]
        log.execute("alter table score_log rename to patients")
    with pytest.raises(ValidationError, match="is another database"):
        append_risks("v1", a=0.5)
