"""Each training step, checked against a known ground truth or an independent calculation."""

import pickle
from datetime import datetime

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, matthews_corrcoef, roc_auc_score

from cohorts import cross_validate, get_column_indexes, make_cohort
from wardcast.config import PlugInSettings, StudySettings, ThresholdRule
from wardcast.ml import ensemble_specs, splits
from wardcast.ml.arrays import compute_log_loss, to_log_odds, to_risk
from wardcast.ml.blending import fit_calibration, fit_non_negative
from wardcast.ml.cross_validation import fit_folds
from wardcast.ml.final_estimator import select_best_candidates, tune_ensemble
from wardcast.ml.imputation import choose_imputer, select_best_method
from wardcast.ml.learners.base import fit_path
from wardcast.ml.learners.logistic import LogisticLearner
from wardcast.ml.matrix import Column
from wardcast.ml.preprocessing import PreprocessorConfig, find_outliers, fit_preprocessor
from wardcast.ml.thresholds import choose_threshold
from wardcast.parallel.local_executor import get_worker_count
from wardcast.parallel.pool import Pool


def fit_holdout_fold(matrix, training_count, settings):
    rows = np.arange(len(matrix))
    fold = splits.make_final_fold(
        rows[:training_count], splits.assign_folds(matrix, rows[:training_count], 5, 1), rows[training_count:]
    )
    return fit_folds(
        matrix,
        ensemble_specs.make_ensemble_spec(settings, training_count),
        [fold],
        settings,
        Pool(),
        ("holdout",),
    )[0]


def test_folds_are_balanced_in_size_and_events_and_depend_on_seed():
    matrix = make_cohort(person_count=503, episodes_per_person=2)
    fold_ids = splits.assign_folds(matrix, np.arange(len(matrix)), 5, seed=1)
    assert np.ptp(np.bincount(fold_ids)[1:]) <= 2
    assert np.ptp(np.bincount(fold_ids, matrix.labels)[1:]) <= 2
    assert not np.array_equal(fold_ids, splits.assign_folds(matrix, np.arange(len(matrix)), 5, seed=2))


def test_temporal_fold_trains_only_on_labels_known_by_cutoff():
    matrix = make_cohort(person_count=300)
    matrix.person_ids[299] = matrix.person_ids[0]
    predict_at = np.datetime64("2020-01-01", "us") + np.arange(300).astype("timedelta64[D]")
    label_known_at = predict_at + np.timedelta64(10, "D")
    fold = splits.make_temporal_fold(
        matrix, np.arange(300), predict_at, label_known_at, predict_at[200].item(), 5, seed=1
    )
    assert list(fold.train) == list(range(191))
    assert list(fold.test) == list(range(201, 299))

    for year, reason in [(2019, "no labelled episodes"), (2030, "no new people")]:
        assert (
            reason
            in splits.make_temporal_fold(
                matrix, np.arange(300), predict_at, label_known_at, datetime(year, 1, 1), 5, 1
            ).reason
        )


def test_each_known_site_has_one_fold_when_sites_are_fewer_than_folds():
    matrix = make_cohort(person_count=600)
    sites = np.array(["unknown"] * 100 + ["big"] * 300 + ["medium"] * 150 + ["small"] * 50)
    folds = splits.make_site_folds(matrix, np.arange(600), sites, 5, seed=1)
    assert [fold.site for fold in folds] == ["big", "medium", "small"]
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(100, 600))
    assert (
        splits.make_site_folds(matrix, np.arange(400), sites, 5, 1)[0].reason == "fewer than two known sites"
    )


def test_many_small_sites_are_packed_into_folds_balanced_by_events():
    matrix, rng = make_cohort(person_count=1860, intercept=-3.5), np.random.default_rng(0)
    sites = rng.integers(0, 186, 1860).astype(str)
    # One person has episodes at many sites.
    matrix.person_ids[:20] = matrix.person_ids[0]
    folds = splits.make_site_folds(matrix, np.arange(1860), sites, 5, seed=1)
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(1860))
    assert len(folds) == 5 and np.ptp([matrix.labels[fold.test].sum() for fold in folds]) <= 1
    for fold in folds:
        assert fold.reason is None and len(fold.train) > 0.75 * 1860
        assert set(sites[fold.train]).isdisjoint(sites[fold.test])
        assert set(matrix.person_ids[fold.train]).isdisjoint(matrix.person_ids[fold.test])


def test_check_min_samples_counts_people_not_episodes():
    assert "at least 50 people" in splits.check_min_samples(
        make_cohort(person_count=49, episodes_per_person=9), np.arange(441), 5
    )


@pytest.mark.parametrize("seed", range(3))
def test_threshold_rules_match_exhaustive_search(seed):
    rng = np.random.default_rng(seed)
    risks = rng.beta(2, 5, 200).round(2)
    labels = (rng.random(200) < risks).astype(int)
    thresholds = np.unique(risks)

    def compute_distance(threshold):
        return np.hypot(
            1 - f1_score(labels, risks >= threshold), (1 - matthews_corrcoef(labels, risks >= threshold)) / 2
        )

    assert choose_threshold(None, risks, labels) == min(thresholds[1:], key=compute_distance)
    sensitive_thresholds = [
        threshold for threshold in thresholds if (risks[labels == 1] >= threshold).mean() >= 0.8
    ]
    assert choose_threshold(ThresholdRule(sensitivity=0.8), risks, labels) == max(sensitive_thresholds)
    within_budget = [threshold for threshold in thresholds if (risks >= threshold).sum() <= 20]
    assert choose_threshold(ThresholdRule(alerts_per_1000=100), risks, labels) == min(within_budget)
    assert choose_threshold(ThresholdRule(risk=0.3), risks, labels) == 0.3


def test_alert_budget_flags_nothing_when_all_risks_are_tied():
    assert choose_threshold(ThresholdRule(alerts_per_1000=100), np.full(10, 0.2), np.arange(10) % 2) > 0.2


def test_non_negative_fit_matches_ridge_and_calibration_recovers_coefficients():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(2000, 3))
    labels = (rng.random(2000) < to_risk(values @ [1, 0.5, -1] - 1)).astype(int)
    blend = fit_non_negative(values, labels, 10, np.zeros(3))
    reference = LogisticRegression(alpha=10, tol=1e-10).fit(values[:, :2], labels)
    assert [*blend.weights, blend.intercept] == pytest.approx(
        [*reference.coef_[0], 0, *reference.intercept_], abs=1e-4
    )

    calibration = fit_calibration(2 * (values @ [1, 0.5, -1] - 1) + 3, labels)
    assert [*calibration.weights, calibration.intercept] == pytest.approx([0.5, -1.5], abs=0.1)


@pytest.mark.parametrize(("shape", "expected"), [("linear", "logistic"), ("step", "xgboost")])
def test_final_estimator_is_selected_by_out_of_fold_loss(shape, expected):
    rng = np.random.default_rng(0)
    signal = rng.normal(size=1500)
    labels = (
        rng.random(1500) < to_risk(signal if shape == "linear" else np.where(signal > 0, 2, -2))
    ).astype(int)
    settings = StudySettings(learners=("mlp",), second_level=("logistic", "xgboost"))
    ensemble_spec = ensemble_specs.make_ensemble_spec(settings, 1500)
    # The second candidate of each base estimator is the informative one.
    out_of_fold = [np.array([-signal, signal])] * len(ensemble_spec.base_estimators)
    tuning = tune_ensemble(
        ensemble_spec,
        *select_best_candidates(out_of_fold, labels),
        labels,
        np.arange(1500),
        np.arange(1500) % 3,
        None,
        seed=1,
    )
    assert tuning.final_estimator[0] == expected
    assert set(tuning.candidate_indexes) == {1}


def test_imputation_method_is_selected_per_group_by_error():
    rng = np.random.default_rng(0)
    latent_values = rng.normal(size=(800, 1))
    complete_values = np.hstack(
        [latent_values + rng.normal(0, 0.1, (800, 2)), rng.lognormal(0, 1.5, (800, 2))]
    )
    values = np.where(rng.random(complete_values.shape) < 0.1, np.nan, complete_values)
    columns = tuple(Column(name, "mean", "vital" if name < "c" else "laboratory") for name in "abcd")
    imputer = choose_imputer(values, columns, np.arange(800))
    assert {group: select_best_method(errors) for group, errors in imputer.errors.items()} == {
        "vital": "regression",
        "laboratory": "median",
    }
    imputed, is_missing = imputer.transform(values), np.isnan(values)
    assert np.array_equal(imputed[~is_missing], complete_values[~is_missing])
    assert np.abs(imputed - complete_values)[is_missing[:, 0], 0].mean() < 0.4
    assert imputed[is_missing[:, 2], 2] == pytest.approx(np.nanmedian(values[:, 2]))


@pytest.mark.parametrize(("known_count", "is_selected"), [(80, False), (81, True)])
def test_min_coverage_is_an_exclusive_bound(known_count, is_selected):
    matrix = make_cohort(person_count=100)
    matrix.values[known_count:, get_column_indexes("pulse")] = np.nan
    preprocessor, _ = fit_preprocessor(matrix, PreprocessorConfig(("vital", "mean"), min_coverage=0.8))
    assert [column.variable for column in preprocessor.columns] == ["breaths", "pulse"][: 1 + is_selected]


def test_scalers_give_expected_moments_range_and_order():
    matrix = make_cohort().select_columns(lambda column: column.variable == "pulse")
    scaled = {
        name: fit_preprocessor(matrix, PreprocessorConfig(scaling=name))[1]
        for name in ("raw", "standard", "minmax", "rank")
    }
    assert np.array_equal(scaled["raw"], matrix.values)
    assert [scaled["standard"].mean(), scaled["standard"].std()] == pytest.approx([0, 1], abs=1e-5)
    assert [scaled["minmax"].min(), scaled["minmax"].max()] == [0, 1]
    assert (np.diff(scaled["rank"][np.argsort(matrix.values[:, 1]), 1]) >= 0).all()
    raw_config = ensemble_specs.make_wide_estimator(
        "mlp", StudySettings(scaling="raw"), 300
    ).preprocessor_config
    assert np.array_equal(fit_preprocessor(matrix, raw_config)[1], matrix.values)


def test_outliers_are_the_extreme_rows_of_each_class():
    values = np.random.default_rng(0).normal(size=(400, 6))
    values[[0, 1, 2, 4]] = np.array([[50], [60], [70], [80]])
    labels = (np.arange(400) % 4 == 0).astype(int)
    outlier_rows = np.flatnonzero(find_outliers(values, labels, 0.01))
    assert {1, 2, 4} <= set(outlier_rows)
    assert list(np.bincount(labels[outlier_rows])) == [3, 1]


@pytest.mark.parametrize(
    ("training_count", "intercept"), [(200, -2.5), (1500, -5.3)], ids=["200 episodes", "2% events"]
)
def test_default_ensemble_discriminates_and_is_calibrated_with_few_events(training_count, intercept):
    matrix = make_cohort(person_count=training_count + 10000, intercept=intercept)
    fit = fit_holdout_fold(matrix, training_count, StudySettings())
    labels, log_odds = matrix.labels[training_count:], to_log_odds(fit.risks)
    assert roc_auc_score(labels, fit.risks) > 0.8
    assert compute_log_loss(log_odds, labels) < 0.85 * compute_log_loss(
        np.full(len(labels), to_log_odds(labels.mean())), labels
    )
    assert 0.65 < LogisticRegression(alpha=1e-6).fit(log_odds[:, None], labels).coef_[0, 0] < 1.5


def test_pickled_stack_reproduces_risks_and_contains_no_lactate_values():
    matrix = make_cohort(person_count=400)
    fit = fit_holdout_fold(matrix, 300, StudySettings(learners=("logistic_regression", "mlp")))
    pickled = pickle.dumps(fit.stack)
    assert pickle.loads(pickled).predict_risks(matrix.take(np.arange(300, 400))) == pytest.approx(
        fit.risks, abs=1e-7
    )
    values = matrix.values[:300, get_column_indexes("lactate")].ravel()
    assert not any(value.tobytes() in pickled or np.float64(value).tobytes() in pickled for value in values)
    assert np.isfinite(
        fit.stack.predict_risks(matrix.select_columns(lambda column: column.group == "vital"))
    ).all()


@pytest.mark.parametrize(
    "class_path",
    ["sklearn.naive_bayes.GaussianNB", "sklearn.svm.LinearSVC", "sklearn.ensemble.ExtraTreesClassifier"],
)
def test_plug_in_classifier_discriminates_and_is_deterministic(class_path):
    matrix = make_cohort()
    runs = [
        cross_validate(matrix, StudySettings(folds=3), Pool(), PlugInSettings("custom", class_path)).risks
        for _ in range(2)
    ]
    assert roc_auc_score(matrix.labels, runs[0]) > 0.75
    assert np.array_equal(*runs)


def test_pool_logs_progress_and_zero_workers_raises_error(monkeypatch):
    messages = []
    pool = Pool(log=messages.append, log_interval_seconds=0).with_prefix("study").with_prefix("ensemble")
    assert pool.run([lambda: 1, lambda: 2]) == [1, 2]
    assert messages[-1].startswith("study, ensemble: 2 of 2 jobs done")
    monkeypatch.setenv("WARDCAST_WORKERS", "0")
    with pytest.raises(ValueError, match="WARDCAST_WORKERS"):
        get_worker_count()


@pytest.mark.filterwarnings("error")
def test_fit_on_unscaled_columns_emits_no_warnings():
    noise = np.random.default_rng(1).normal(size=(500, 3))
    values = (noise * [0.05, 1, 1000] + [7.4, 0, 5000]).astype(np.float32)
    labels = (noise[:, 2] > 0).astype(int)
    [predictor] = fit_path(LogisticLearner((0.01,)), values, labels, seed=1)
    assert roc_auc_score(labels, predictor.predict_log_odds(values)) > 0.99
