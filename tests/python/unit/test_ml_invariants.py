"""Training invariants: no leakage from test rows, and no dependence on row order or worker count."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from cohorts import (
    LeakDetector,
    assert_results_equal,
    cross_validate,
    list_filled_tables,
    make_cohort,
    make_study_tables,
    run_training,
)
from wardcast.config import PlugInSettings, StudySettings
from wardcast.ml import ensemble_specs, splits
from wardcast.ml.cross_validation import fit_folds
from wardcast.parallel.pool import Pool

ARCHITECTURES = ["paper", "extended"]


def make_folds(matrix, fold_count):
    rows = np.arange(len(matrix))
    return splits.make_cv_folds(rows, splits.assign_folds(matrix, rows, fold_count, seed=1))


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_auroc_is_chance_for_shuffled_labels_and_high_for_true_labels(architecture):
    # Each person has three near-identical episodes, so any leak across a split would be easy to exploit.
    matrix = make_cohort(person_count=500, episodes_per_person=3, intercept=0)
    shuffled = replace(matrix, labels=np.repeat(np.random.default_rng(1).permutation(matrix.labels[::3]), 3))
    settings = StudySettings(architecture=architecture, folds=3)

    assert roc_auc_score(matrix.labels, cross_validate(matrix, settings, Pool()).risks) > 0.8
    assert roc_auc_score(shuffled.labels, cross_validate(shuffled, settings, Pool()).risks) == pytest.approx(
        0.5, abs=0.06
    )


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_fold_predictions_and_thresholds_do_not_depend_on_its_other_test_rows(architecture):
    matrix, settings = make_cohort(), StudySettings(architecture=architecture, folds=3)
    folds, ensemble_spec = make_folds(matrix, 3), ensemble_specs.make_ensemble_spec(settings, len(matrix))
    test_rows = folds[0].test
    labels, values = matrix.labels.copy(), matrix.values.copy()
    labels[test_rows] = 1 - labels[test_rows]
    # Extreme values in the rest of the fold would change any scaler, imputer or filter fitted on them.
    values[test_rows[20:]] = values[test_rows[20:]] * 50 + 7
    values[test_rows[40:], 1:3] = np.nan

    original_fits = fit_folds(matrix, ensemble_spec, folds, settings, Pool())
    perturbed_fits = fit_folds(
        replace(matrix, labels=labels, values=values), ensemble_spec, folds, settings, Pool()
    )

    assert np.array_equal(original_fits[0].risks[:20], perturbed_fits[0].risks[:20])
    assert np.array_equal(original_fits[0].base_log_odds[:20], perturbed_fits[0].base_log_odds[:20])
    assert original_fits[0].tuning.threshold == perturbed_fits[0].tuning.threshold
    assert original_fits[0].tuning.base_thresholds == perturbed_fits[0].tuning.base_thresholds
    assert not np.allclose(original_fits[1].risks, perturbed_fits[1].risks)


@pytest.mark.parametrize(("event_count", "inner_fold_count"), [(10, 2), (50, 4), (1000, 5)])
def test_limited_inner_folds_are_shared_and_hold_enough_events(event_count, inner_fold_count):
    matrix = make_cohort(person_count=400)
    folds = [splits.limit_inner_folds(fold, matrix.labels, event_count) for fold in make_folds(matrix, 6)]
    assert {len(fold.get_inner_folds()) for fold in folds} == {inner_fold_count}
    training_sets = {train.tobytes() for fold in folds for train, _ in fold.get_inner_folds()}
    assert len(training_sets) == 6 * inner_fold_count // 2
    for fold in folds:
        for train, validation in fold.get_inner_folds():
            assert np.array_equal(np.sort(np.concatenate([train, validation])), fold.train)


def test_limited_inner_folds_use_no_test_label():
    matrix, settings = make_cohort(person_count=400), StudySettings(learners=("logistic_regression",))
    ensemble_spec = replace(ensemble_specs.make_ensemble_spec(settings, len(matrix)), max_tuning_events=10)
    fold = make_folds(matrix, 5)[0]
    flipped_labels = matrix.labels.copy()
    flipped_labels[fold.test] = 1 - flipped_labels[fold.test]
    [original], [flipped] = (
        fit_folds(replace(matrix, labels=labels), ensemble_spec, [fold], settings, Pool())
        for labels in (matrix.labels, flipped_labels)
    )
    assert np.array_equal(original.risks, flipped.risks)
    assert original.tuning.threshold == flipped.tuning.threshold
    assert roc_auc_score(matrix.labels[fold.test], original.risks) > 0.75


def test_outer_and_inner_splits_have_disjoint_people():
    rng = np.random.default_rng(2)
    matrix = make_cohort(person_count=200, episodes_per_person=3)
    matrix = matrix.take(np.flatnonzero(rng.random(len(matrix)) < 0.7))
    person_indexes = np.unique(matrix.person_ids, return_inverse=True)[1]
    matrix = replace(matrix, values=np.tile(person_indexes[:, None], len(matrix.columns)).astype(np.float32))
    rows = np.arange(len(matrix))
    times = rng.integers(0, 1000, len(rows)).astype("datetime64[D]")
    folds = [
        *make_folds(matrix, 4),
        splits.make_temporal_fold(matrix, rows, times, times + np.timedelta64(10, "D"), None, 4, seed=1),
        *splits.make_site_folds(matrix, rows, rng.choice(["a", "b", "c", "d"], len(rows)), 4, seed=1),
    ]
    assert [fold.reason for fold in folds] == [None] * 9
    for fold in folds:
        for train, test in [(fold.train, fold.test), *fold.get_inner_folds()]:
            assert len(test)
            assert not set(matrix.person_ids[train]) & set(matrix.person_ids[test])

    # Check the same invariant on the rows that the learners receive.
    leak_detector = PlugInSettings("leak_detector", "cohorts.LeakDetector")
    settings = StudySettings(
        architecture="paper",
        learners=(leak_detector,),
        scaling="raw",
        second_level=("logistic",),
        outlier_share=0,
    )
    ensemble_spec = ensemble_specs.make_ensemble_spec(settings, len(matrix))
    fit_folds(matrix, ensemble_spec, folds, settings, Pool())
    assert LeakDetector.prediction_count > 100
    with pytest.raises(AssertionError, match="both sides"):
        fit_folds(
            matrix,
            ensemble_spec,
            [replace(folds[0], inner_fold_ids=np.arange(len(folds[0].train)) % 3)],
            settings,
            Pool(),
        )


def test_folds_with_equal_training_rows_are_fitted_once(monkeypatch):
    training_sizes = []
    monkeypatch.setattr(
        LeakDetector, "fit", lambda self, values, labels: training_sizes.append(len(values)) or self
    )
    monkeypatch.setattr(LeakDetector, "predict_proba", lambda self, values: np.full((len(values), 2), 0.5))
    matrix, rows = make_cohort(person_count=200), np.arange(200)
    fold_ids = splits.assign_folds(matrix, rows, 5, seed=1)
    folds = [splits.make_final_fold(rows, fold_ids, rows[:0]), *splits.make_cv_folds(rows, fold_ids)]
    ensemble_spec = ensemble_specs.make_single_learner_spec(
        PlugInSettings("leak_detector", "cohorts.LeakDetector"), StudySettings(), 200
    )
    fit_folds(matrix, ensemble_spec, folds, StudySettings(), Pool())
    assert sorted(training_sizes) == [120] * 10 + [160] * 5 + [200]


def test_results_do_not_depend_on_row_order_or_worker_count(monkeypatch, tmp_path):
    study = make_study_tables(
        make_cohort(person_count=100, episodes_per_person=2),
        folds=3,
        baselines=["xgboost", "logistic_regression"],
    )
    results = []
    for worker_count in (1, 2):
        monkeypatch.setenv("WARDCAST_WORKERS", str(worker_count))
        results.append(run_training(study, shuffle_seed=worker_count, model_store=tmp_path))
    assert {"predictions", "scores", "drivers", "importances", "embeddings"} <= list_filled_tables(results[0])
    assert_results_equal(*results)


def test_holdout_and_unlabelled_episodes_do_not_affect_training(monkeypatch):
    monkeypatch.setenv("WARDCAST_WORKERS", "1")
    matrix = make_cohort(person_count=260)
    labels = np.r_[matrix.labels[:240], [-1] * 20].astype(np.int8)
    is_holdout = (np.arange(260) >= 200) & (labels >= 0)
    settings = {"folds": 3, "learners": ["logistic_regression"], "baselines": [], "shortcut_checks": False}
    full_results = run_training(
        make_study_tables(replace(matrix, labels=labels), episodes={"is_holdout": is_holdout}, **settings)
    )
    training_only_results = run_training(make_study_tables(matrix.take(np.arange(200)), **settings))

    for name in ("fits", "choices", "importances"):
        pd.testing.assert_frame_equal(full_results[name], training_only_results[name])
    pd.testing.assert_frame_equal(
        full_results["predictions"].query("split == 'cv'").reset_index(drop=True),
        training_only_results["predictions"],
    )
    scores = full_results["scores"].set_index("episode_id")
    holdout_predictions = full_results["predictions"].query("split == 'holdout' and model == 'ensemble'")
    assert list(scores["is_training_row"]) == [True] * 200 + [False] * 60
    assert len(holdout_predictions) == 40
    assert list(holdout_predictions["risk"]) == pytest.approx(
        list(scores.loc[holdout_predictions["episode_id"], "risk"]), abs=1e-9
    )
