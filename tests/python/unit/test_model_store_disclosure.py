"""A stored model contains no level, variable or split that is supported by 10 or fewer people."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xgboost
from hypothesis import given, settings
from hypothesis import strategies as st

from cohorts import get_column_indexes, make_cohort, make_column, make_study_tables, run_training
from wardcast.ml import support
from wardcast.ml.learners.base import fit_path, fit_pruned_path
from wardcast.ml.learners.lightgbm import LightGBMLearner, LightGBMPredictor
from wardcast.ml.learners.xgboost import XGBoostLearner, XGBoostPredictor
from wardcast.ml.matrix import Column, Matrix
from wardcast.ml.scaling import fit_scaler
from wardcast.model_store.reference import compute_distribution
from wardcast.model_store.repository import load_model

pytestmark = pytest.mark.usefixtures("single_worker")

SETTINGS = {"folds": 3, "shortcut_checks": False, "explanations": False}
BOOSTERS = [
    XGBoostLearner((5, 30), 0.3, depth=4, penalty=0),
    LightGBMLearner((5, 30), 0.3, depth=4, leaf_size=2),
]


def add_sites(matrix, sites):
    levels = pd.get_dummies(pd.Series(sites), dtype=np.float32)
    columns = tuple(make_column("site", f"is_{name}", "context") for name in levels)
    return matrix.with_features(np.hstack([matrix.values, levels.to_numpy()]), matrix.columns + columns)


def get_supported_levels(matrix):
    indexes = support.select_supported_columns(
        matrix, np.arange(len(matrix)), list(range(len(matrix.columns)))
    )
    return {matrix.columns[index].aggregate for index in indexes if matrix.columns[index].is_level}


def get_min_leaf_size(predictor, values, person_ids):
    """Return the minimum number of distinct people in a leaf, using the library's leaf assignment."""
    inputs = xgboost.DMatrix(values) if isinstance(predictor, XGBoostPredictor) else values
    leaves = pd.DataFrame(predictor.booster.predict(inputs, pred_leaf=True).reshape(len(values), -1))
    return (
        leaves.assign(person=person_ids)
        .melt("person")
        .groupby(["variable", "value"])["person"]
        .nunique()
        .min()
    )


def test_stored_model_omits_small_sites_rare_variables_and_small_leaves(tmp_path):
    matrix = make_cohort(person_count=200, episodes_per_person=3)
    # Ten people have 30 episodes at the clinic, and twelve sites have one patient each.
    sites = ["north"] * 100 + ["south"] * 78 + ["clinic"] * 10 + [f"single {index}" for index in range(12)]
    matrix = add_sites(matrix, np.repeat(sites, 3))
    matrix.values[30:, get_column_indexes("breaths")] = [0, np.nan, np.nan]
    tables = make_study_tables(
        matrix, baselines=["logistic_regression", "xgboost"], eligibility={"care_sites": sites}, **SETTINGS
    )
    results = run_training(tables, model_store=tmp_path)
    directory = Path(results["stored_models"]["path"].item())

    text = (directory / "model.json").read_text() + (directory / "structure.json").read_text()
    assert "is_north" in text and "is_south" in text
    assert [name for name in ("clinic", "single", "breaths") if name in text] == []
    model = load_model(directory)
    min_leaf_sizes = [
        get_min_leaf_size(base_estimator.predictor, branch.preprocessor.transform(matrix), matrix.person_ids)
        for stack in (model.ensemble, *model.baselines.values())
        for branch in stack.branches
        for base_estimator in branch.base_estimators
        if isinstance(base_estimator.predictor, XGBoostPredictor | LightGBMPredictor)
    ]
    assert len(min_leaf_sizes) > 1 and min(min_leaf_sizes) > 10


@pytest.mark.parametrize(
    ("sizes", "expected"),
    [
        ({"a": 60, "b": 29, "c": 11}, {"is_a", "is_b", "is_c"}),
        ({"a": 60, "b": 20, "c": 10, "d": 10}, {"is_a", "is_b"}),
        # The weights of a and b together would disclose the outcome of the one person in neither level.
        ({"a": 60, "b": 39, "c": 1}, {"is_a"}),
        ({"a": 90, "b": 10}, set()),
    ],
)
def test_level_and_reference_group_each_require_11_people(sizes, expected):
    sites = np.repeat(list(sizes), list(sizes.values()))
    assert (
        get_supported_levels(add_sites(make_cohort(person_count=100, episodes_per_person=2), sites.repeat(2)))
        == expected
    )


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(0, 2**32), st.floats(0.02, 0.6))
def test_supported_columns_match_exhaustive_search(seed, known_fraction):
    rng = np.random.default_rng(seed)
    person_ids = rng.integers(0, 40, 120)
    values = np.where(rng.random((120, 4)) < known_fraction, rng.integers(0, 4, (120, 4)), np.nan)
    matrix = Matrix(
        values, tuple(Column(name, "mean", "vital") for name in "abcd"), person_ids, person_ids % 2
    )
    expected = [
        index
        for index, column in enumerate(values.T)
        if any(
            min(len(set(person_ids[column <= cut])), len(set(person_ids[column > cut]))) > 10
            for cut in range(3)
        )
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(support, "FIRST_PASS_ROWS", 50)
        assert support.select_supported_columns(matrix, np.arange(120), [0, 1, 2, 3]) == expected


@pytest.mark.parametrize("learner", BOOSTERS, ids=["xgboost", "lightgbm"])
@pytest.mark.parametrize("episodes_per_person", [1, 12])
def test_pruning_leaves_11_people_in_every_leaf(learner, episodes_per_person):
    matrix = make_cohort(person_count=150, episodes_per_person=episodes_per_person)
    *_, unpruned = fit_path(learner, matrix.values, matrix.labels, seed=1)
    *_, pruned = fit_pruned_path(learner, matrix.values, matrix.labels, matrix.person_ids, seed=1)
    assert get_min_leaf_size(unpruned, matrix.values, matrix.person_ids) <= 10
    assert get_min_leaf_size(pruned, matrix.values, matrix.person_ids) > 10
    assert (
        np.corrcoef(pruned.predict_log_odds(matrix.values), unpruned.predict_log_odds(matrix.values))[0, 1]
        > 0.7
    )


@pytest.mark.parametrize("learner", BOOSTERS, ids=["xgboost", "lightgbm"])
def test_pruning_preserves_predictions_when_all_leaves_are_large(learner):
    matrix = make_cohort(person_count=200)
    # Each row is repeated for 11 distinct people, including its missing values.
    values, labels = matrix.values.repeat(11, axis=0), matrix.labels.repeat(11)
    learner = replace(learner, rounds=(5, 10))
    pruned_path = fit_pruned_path(learner, values, labels, np.arange(len(labels)), seed=1)
    for unpruned, pruned in zip(fit_path(learner, values, labels, seed=1), pruned_path, strict=True):
        assert np.array_equal(pruned.predict_log_odds(values), unpruned.predict_log_odds(values))


@pytest.mark.parametrize("scaling", ["rank", "minmax"])
def test_top_scaler_knot_counts_repeated_person_once(scaling):
    values = np.append(np.linspace(20, 80, 100), [103.0] * 50)[:, None]
    person_ids = np.append(np.arange(100), [100] * 50)
    [knots] = fit_scaler(values, person_ids, scaling).knots
    assert 75 < knots.max() <= values[90:101].mean()


def test_reference_bins_and_missing_fractions_count_people():
    values = np.append(np.arange(300.0), [np.nan] * 30)
    distribution = compute_distribution(values, np.arange(330) // 10)
    assert distribution.counts.min() > 100 and distribution.missing_fraction == 0
    assert compute_distribution(values, np.arange(330)).missing_fraction == pytest.approx(30 / 330)


def test_reference_range_does_not_disclose_extreme_person():
    values = np.append(np.linspace(60, 120, 300), [233.0] * 30)
    assert 120 < compute_distribution(values, np.append(np.arange(300), [300] * 30)).high < 150


@pytest.mark.parametrize(("event_people", "is_stored"), [(10, False), (11, True)])
def test_model_is_stored_only_with_11_event_people(event_people, is_stored, tmp_path):
    matrix = make_cohort(person_count=60, episodes_per_person=2)
    matrix.labels[:] = np.arange(120) < 2 * event_people
    tables = make_study_tables(matrix, learners=["logistic_regression"], baselines=[], **SETTINGS)
    results = run_training(tables, model_store=tmp_path)
    assert len(results["scores"]) == 120
    stored_metadata = [json.loads(path.read_text()) for path in tmp_path.rglob("model.json")]
    assert [metadata["training"]["event_people"] for metadata in stored_metadata] == [11] * is_stored
    assert results["stored_models"]["reason"].isna().item() == is_stored
