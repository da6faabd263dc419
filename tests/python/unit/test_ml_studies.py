"""Training of complete studies: baselines, shortcut checks, explanations and degenerate inputs."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from cohorts import (
    FAST_SETTINGS,
    cross_validate,
    get_column_indexes,
    make_cohort,
    make_study_tables,
    run_training,
)
from wardcast.config import StudySettings
from wardcast.parallel.pool import Pool

pytestmark = pytest.mark.usefixtures("single_worker")

SETTINGS = {"folds": 3, "learners": ["logistic_regression", "lightgbm"]}


def get_row_indexes(rows):
    return rows["episode_id"].str.split("-").str[-1].astype(int).to_numpy()


def compute_aurocs(results, matrix):
    predictions = results["predictions"].query("split == 'cv'").groupby("model")
    return {
        model: roc_auc_score(matrix.labels[get_row_indexes(rows)], rows["risk"].fillna(rows["score"]))
        for model, rows in predictions
    }


@pytest.fixture(scope="module")
def trained_study():
    matrix = make_cohort(person_count=600)
    inverse_score = np.where(np.arange(600) < 30, np.nan, -matrix.values[:, get_column_indexes("lactate")[1]])
    return matrix, run_training(make_study_tables(matrix, scores={"inverse": inverse_score}, **SETTINGS))


def test_baselines_share_folds_and_use_their_specified_inputs(trained_study):
    matrix, results = trained_study
    predictions = results["predictions"]
    assert (predictions.groupby("episode_id")["fold"].nunique() == 1).all()
    sizes = predictions.groupby("model").size()
    assert sizes[sizes != 600].to_dict() == {"inverse": 570, "inverse_recalibrated": 570}

    aurocs = compute_aurocs(results, matrix)
    assert aurocs["prevalence"] == pytest.approx(0.5, abs=0.01)
    assert (
        min(aurocs[model] for model in ("ensemble", "logistic_regression", "xgboost", "inverse_recalibrated"))
        > 0.77
    )
    assert aurocs["inverse"] < 0.23
    # Lactate is not a SAPS II variable.
    assert aurocs["ensemble_saps2"] < aurocs["ensemble"] - 0.1
    without_lactate = cross_validate(
        matrix.select_columns(lambda column: column.variable != "lactate"), StudySettings(**SETTINGS), Pool()
    )
    rows = predictions.query("model == 'ensemble_saps2'")
    assert np.array_equal(rows["risk"], without_lactate.risks[get_row_indexes(rows)])
    saps2 = predictions.query("model == 'saps2'")
    assert list(saps2["risk"]) == pytest.approx(np.linspace(0.05, 0.6, 600)[get_row_indexes(saps2)])


def test_extended_ensemble_has_one_member_per_learner_and_the_plain_baseline(trained_study):
    results = trained_study[1]
    members = results["models"].query("role == 'member'")
    assert list(members["model"]) == ["logistic_regression_all", "lightgbm_all", "logistic_regression_plain"]
    risks = results["predictions"].pivot(index="episode_id", columns="model", values="risk")
    assert list(risks["logistic_regression_plain"]) == pytest.approx(list(risks["logistic_regression"]))


def test_explanations_rank_the_simulated_effects_first(trained_study):
    matrix, results = trained_study
    importance = results["importances"].set_index("variable").sort_values("importance")
    assert list(importance.index[-2:]) == ["pulse", "lactate"]
    assert importance.loc["lactate", "ci_low"] > 0
    assert importance.loc["sodium", "ci_low"] < 0

    drivers = results["drivers"].query("variable == 'lactate'")
    lactate = matrix.values[get_row_indexes(drivers), get_column_indexes("lactate")[1]]
    assert np.corrcoef(drivers["contribution"], lactate)[0, 1] > 0.9
    assert results["drivers"].query("rank == 1")["variable"].mode()[0] == "lactate"

    weights = results["models"].query("role == 'member'").set_index("model")["weight"]
    assert weights.sum() == pytest.approx(1)
    # The simulated effects are linear.
    assert weights["lightgbm_all"] < weights["logistic_regression_all"]
    assert results["embeddings"].groupby("view")["x"].count().to_dict() == {
        "features": 600,
        "members": 600,
    }


def test_shortcut_models_show_no_effect_without_shortcuts(trained_study):
    aurocs = compute_aurocs(trained_study[1], trained_study[0])
    assert aurocs["pattern_only"] == pytest.approx(0.5, abs=0.07)
    assert aurocs["without_pattern"] == pytest.approx(aurocs["ensemble"], abs=0.015)
    assert aurocs["ignoring_result_times"] == aurocs["ensemble"]


def test_shortcut_models_detect_injected_shortcuts():
    matrix = make_cohort(person_count=600)
    matrix.values[:, get_column_indexes("pulse")[0]] += 3 * matrix.labels
    untimed = matrix.values.copy()
    untimed[:, get_column_indexes("sodium")[1]] += 6 * matrix.labels
    study = make_study_tables(matrix, untimed=untimed, baselines=[], explanations=False, **SETTINGS)
    aurocs = compute_aurocs(run_training(study), matrix)
    assert aurocs["pattern_only"] > 0.85
    assert aurocs["without_pattern"] < aurocs["ensemble"] - 0.05
    assert aurocs["ignoring_result_times"] > aurocs["ensemble"] + 0.02


def test_leak_that_changes_only_the_rare_events_is_detected():
    matrix = make_cohort(person_count=900, intercept=-4)
    assert matrix.labels.mean() < 0.07
    untimed = matrix.values.copy()
    untimed[:, get_column_indexes("breaths")[1]] += 6 * matrix.labels
    study = make_study_tables(matrix, untimed=untimed, **FAST_SETTINGS | {"shortcut_checks": True})
    aurocs = compute_aurocs(run_training(study), matrix)
    assert aurocs["ignoring_result_times"] > aurocs["ensemble"] + 0.05


def test_few_late_values_change_only_their_own_episodes_risks():
    matrix = make_cohort(person_count=300)
    untimed = matrix.values.copy()
    untimed[:6, get_column_indexes("lactate")[1]] += 2
    study = make_study_tables(matrix, untimed=untimed, **FAST_SETTINGS | {"shortcut_checks": True})
    risks = run_training(study)["predictions"].pivot(index="episode_id", columns="model", values="risk")
    increases = risks["ignoring_result_times"] - risks["ensemble"]
    assert set(increases.index[increases.abs() > 1e-9]) == {f"study-{index}" for index in range(6)}
    assert increases.min() > -1e-9


def test_unfittable_study_gets_reason_and_other_studies_run():
    matrix = make_cohort(person_count=120)
    settings = {"folds": 3, "learners": ["logistic_regression"], "baselines": [], "explanations": False}
    matrices = {
        "valid": matrix,
        "no eligible episodes": matrix.take(np.arange(0)),
        "no labelled episodes": replace(matrix, labels=np.full(120, -1)),
        "one class only": replace(matrix, labels=np.zeros(120, int)),
        "too few events": replace(matrix, labels=(np.arange(120) < 5).astype(int)),
        "too few episodes": replace(matrix, labels=np.where(np.arange(120) < 29, np.arange(120) % 2, -1)),
    }
    tables = {
        name: make_study_tables(study_matrix, name, **settings) for name, study_matrix in matrices.items()
    }
    tables["no labelled episodes"]["studies"]["follow_up_error"] = "the death table is empty"
    results = run_training(*tables.values())
    reasons = results["fits"].set_index("study")["reason"]
    assert reasons["no labelled episodes"].endswith("to train on, because the death table is empty")
    assert set(reasons.dropna().index) == set(matrices) - {"valid"}
    assert all(reason.startswith(study) for study, reason in reasons.dropna().items())
    assert set(results["scores"]["study"]) == set(results["predictions"]["study"]) == {"valid"}


def test_failing_plug_in_fails_only_its_study():
    matrix, settings = make_cohort(person_count=120), {"folds": 3, "baselines": [], "explanations": False}
    # MultinomialNB raises an error on the negative values that scaling produces.
    failing_learner = {"name": "counts", "class": "sklearn.naive_bayes.MultinomialNB", "parameters": None}
    results = run_training(
        make_study_tables(matrix, "broken", learners=[failing_learner], **settings),
        make_study_tables(matrix, "valid", learners=["logistic_regression"], **settings),
    )
    reasons = results["fits"].set_index("study")["reason"].dropna()
    assert reasons.to_dict() == {
        "broken": "learner counts failed with ValueError; check its class and parameters"
    }


def test_version_depends_on_seed_but_not_on_holdout_unlock():
    matrix = make_cohort(person_count=120)
    settings = {"folds": 3, "learners": ["logistic_regression"], "baselines": [], "explanations": False}
    locked, unlocked, reseeded = (
        run_training(
            make_study_tables(matrix, "s", holdout={"share": 0.2, "unlock": unlock}, seed=seed, **settings)
        )["fits"]["model_version"].item()
        for unlock, seed in [(False, 1), (True, 1), (False, 2)]
    )
    assert locked == unlocked != reseeded


@pytest.mark.parametrize("scenario", ["constant and absent", "all missing", "minimum sample size"])
def test_degenerate_features_give_finite_risks(scenario):
    matrix = make_cohort(person_count=90)
    if scenario == "constant and absent":
        matrix.values[:, get_column_indexes("breaths")] = 7
        matrix.values[:, get_column_indexes("lactate") + get_column_indexes("sodium")] = np.nan
    elif scenario == "all missing":
        matrix.values[:] = np.nan
    else:
        matrix = replace(matrix.take(np.arange(30)), labels=(np.arange(30) < 6).astype(int))
    results = run_training(make_study_tables(matrix, folds=3, baselines=["logistic_regression", "xgboost"]))
    assert len(results["scores"]) == len(matrix)
    for name in ("scores", "predictions"):
        assert results[name]["risk"].between(0, 1, inclusive="neither").all()
    assert np.isfinite(results["embeddings"][["x", "y"]]).all(axis=None)
