"""A supplied score is evaluated unchanged, and its recalibration has a separate model name."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from cohorts import FAST_SETTINGS, get_column_indexes, make_cohort, make_study_tables, run_training
from metrics_samples import build_evaluation_table, make_held_out_frame, simulate_risks
from wardcast.metrics import performance
from wardcast.metrics.estimates import RISK_METRICS
from wardcast.ml.arrays import to_risk

MATRIX = make_cohort(person_count=600)
LACTATE = MATRIX.values[:, get_column_indexes("lactate")[2]].astype(float)
SETTINGS = FAST_SETTINGS | {"threshold": {"risk": 0.3}}
SCORES = {
    # This score overestimates the risk, and is missing for the first 100 episodes.
    "vendor": np.where(np.arange(600) < 100, np.nan, to_risk(1.5 * LACTATE)),
    "points": np.round(10 + 3 * LACTATE),
    "sparse": np.where(np.arange(600) < 2, 7.0, np.nan),
}


@pytest.fixture(scope="module", params=["cv", "external"])
def predictions(request, tmp_path_factory, single_worker):
    model_store = tmp_path_factory.mktemp("store")
    results = run_training(make_study_tables(MATRIX, scores=SCORES, **SETTINGS), model_store=model_store)
    if request.param == "external":
        path = results["stored_models"]["path"].item()
        results = run_training(make_study_tables(MATRIX, "other", scores=SCORES, use_model=path, **SETTINGS))
    rows = results["predictions"]
    assert set(rows["split"]) == {request.param}
    rows = rows.set_index(rows["episode_id"].str.split("-").str[1].astype(int)).sort_index()
    return {model: model_rows for model, model_rows in rows.groupby("model")}


def test_supplied_risk_is_unchanged_and_recalibration_is_a_separate_model(predictions):
    supplied, recalibrated = predictions["vendor"], predictions["vendor_recalibrated"]
    assert np.array_equal(supplied["risk"], SCORES["vendor"][100:]) and set(supplied["threshold"]) == {0.3}
    assert list(recalibrated.index) == list(supplied.index)
    event_count = MATRIX.labels[100:].sum()
    assert event_count / supplied["risk"].sum() < 0.7
    assert event_count / recalibrated["risk"].sum() == pytest.approx(1, abs=0.03)


def test_supplied_score_has_null_risk_and_threshold_on_score_scale(predictions):
    supplied = predictions["points"]
    assert supplied["risk"].isna().all() and np.array_equal(supplied["score"], SCORES["points"])
    assert supplied["threshold"].between(9, 15).all()
    assert predictions["points_recalibrated"]["risk"].between(0, 1).all()


def test_score_with_too_few_rows_is_not_recalibrated(predictions):
    assert list(predictions["sparse"]["score"]) == [7, 7] and predictions["sparse"]["threshold"].isna().all()
    assert "sparse_recalibrated" not in predictions


def test_score_has_auroc_and_null_risk_metrics():
    labels, risks = simulate_risks()
    points = (40 * risks).round()
    rows = build_evaluation_table(
        make_held_out_frame(labels, points, is_risk=False), performance.COLUMNS, performance.build_rows
    ).set_index("metric")
    assert rows.loc["auroc", "value"] == pytest.approx(roc_auc_score(labels, points))
    assert rows.loc[list(RISK_METRICS), "value"].isna().all()
    assert set(rows.loc[list(RISK_METRICS), "reason"]) == {"a supplied score is not a risk"}
