"""Block processing and sampling for large cohorts, tested on small ones by lowering the size limits."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from cohorts import assert_results_equal, cross_validate, make_cohort, make_study_tables, run_training
from metrics_samples import build_evaluation_table, make_held_out_frame, simulate_risks
from wardcast.config import StudySettings
from wardcast.metrics import evaluation, performance
from wardcast.ml import matrix as matrix_module
from wardcast.ml import preprocessing
from wardcast.ml.preprocessing import PreprocessorConfig, fit_preprocessor
from wardcast.parallel.pool import Pool

ADAPTIVE_CONFIG = PreprocessorConfig(scaling="rank", imputation="chosen", has_adaptive_weights=True)


@pytest.fixture
def small_sample_limit(monkeypatch):
    monkeypatch.setattr(preprocessing, "SAMPLE_ROWS", 200)
    monkeypatch.setattr(preprocessing, "SAMPLE_VALUES", 0)


def test_results_do_not_depend_on_block_size(monkeypatch, tmp_path):
    monkeypatch.setenv("WARDCAST_WORKERS", "1")
    study = make_study_tables(
        make_cohort(150), folds=3, learners=["logistic_regression"], baselines=["xgboost"]
    )
    expected = run_training(study, model_store=tmp_path)
    monkeypatch.setattr(matrix_module, "ROWS_PER_BLOCK", 17)
    assert_results_equal(run_training(study, model_store=tmp_path), expected, is_exact=False)


@pytest.mark.usefixtures("small_sample_limit")
@pytest.mark.parametrize("config", [ADAPTIVE_CONFIG, PreprocessorConfig(max_features=5)])
def test_sampled_preprocessor_transforms_all_training_rows_and_ignores_test_rows(config):
    matrix, train = make_cohort(1500), np.arange(0, 1500, 2)
    values, labels = matrix.values.copy(), matrix.labels.copy()
    values[1::2], labels[1::2] = 1000, 1
    preprocessor, transformed = fit_preprocessor(matrix, config, train)
    assert np.array_equal(transformed, preprocessor.transform(matrix.take(train)), equal_nan=True)
    perturbed = fit_preprocessor(replace(matrix, values=values, labels=labels), config, train)[1]
    assert np.array_equal(transformed, perturbed, equal_nan=True)


@pytest.mark.usefixtures("small_sample_limit")
def test_feature_without_support_in_sample_is_dropped_only_when_scaled():
    matrix = make_cohort(3000)
    matrix.values[30:, 1] = np.nan
    assert matrix.columns[1] in fit_preprocessor(matrix, PreprocessorConfig())[0].columns
    assert matrix.columns[1] not in fit_preprocessor(matrix, ADAPTIVE_CONFIG)[0].columns


def test_sampling_preserves_auroc_for_rare_outcome(request):
    matrix = make_cohort(6000, intercept=-5.5)

    def compute_auroc():
        risks = cross_validate(matrix, StudySettings(folds=3), Pool(), "logistic_regression").risks
        return roc_auc_score(matrix.labels, risks)

    unsampled_auroc = compute_auroc()
    request.getfixturevalue("small_sample_limit")
    assert unsampled_auroc != compute_auroc() == pytest.approx(unsampled_auroc, abs=0.01)


def test_metrics_do_not_depend_on_model_batch_size(monkeypatch):
    labels, risks = simulate_risks()
    frame = pd.concat(
        [
            make_held_out_frame(labels, risks),
            make_held_out_frame(labels, risks.round(1), model="rounded")[100:],
        ]
    )
    single_batch = build_evaluation_table(frame, performance.COLUMNS, performance.build_rows)
    monkeypatch.setattr(evaluation, "MAX_PEOPLE_PER_BATCH", 1)
    multiple_batches = build_evaluation_table(frame, performance.COLUMNS, performance.build_rows)
    pd.testing.assert_frame_equal(single_batch, multiple_batches, check_exact=True)
