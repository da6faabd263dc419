"""Tests the planning, execution, caching and summaries of design analyses, without dbt."""

import re
from dataclasses import replace
from types import SimpleNamespace
from typing import ClassVar

import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import roc_auc_score

from cohorts import LeakDetector, cross_validate, make_cohort
from wardcast.config import DesignSettings, PlugInSettings, StudySettings, ThresholdRule
from wardcast.disclosure import SHAREABLE, SUPPRESSED
from wardcast.experiments import cache, findings, grid, riley
from wardcast.experiments.cache import Cache
from wardcast.experiments.experiment import Experiment
from wardcast.experiments.progress import Progress
from wardcast.experiments.runner import run_experiments
from wardcast.experiments.table import COLUMNS, METRICS, build_rows
from wardcast.experiments.windows import Window
from wardcast.metrics.tables import make_typed_table
from wardcast.parallel.local_executor import LocalExecutor
from wardcast.parallel.pool import Pool
from wardcast.reporting.html import TEMPLATES
from wardcast.reporting.sections.design import build_context, build_heat_maps

SETTINGS = StudySettings(folds=3)
LOGISTIC = "logistic_regression"


def make_window(matrix, after_hours=48, rows=slice(None), reveals_outcome=False):
    rows = np.arange(len(matrix))[rows]
    return Window(f"at {after_hours}", 0, after_hours, reveals_outcome, rows.astype(str), matrix.take(rows))


def select_rows_by_class(matrix, event_count, non_event_count):
    event_rows, non_event_rows = np.flatnonzero(matrix.labels), np.flatnonzero(matrix.labels == 0)
    return np.sort(np.r_[event_rows[:event_count], non_event_rows[:non_event_count]])


def run_grid(grid_points, directory, learner=LOGISTIC, resample_count=100, worker_count=1):
    """Return the rows of `design_metrics` and the progress messages."""
    grid_points, messages = list(grid_points), []
    pool = Pool(LocalExecutor(worker_count), messages.append, log_interval_seconds=np.inf)
    results = run_experiments(
        grid_points, lambda window: window.episodes, learner, resample_count, Cache(directory), pool
    )
    return make_typed_table(list(build_rows(grid_points, results, learner)), COLUMNS).to_pylist(), messages


def get_auroc_rows(rows):
    return {row["setting"]: row for row in rows if row["metric"] == "auroc"}


@pytest.fixture
def fitted_experiments(monkeypatch):
    """The experiments that were fitted, and not read from the cache."""
    experiments, original_run = [], Experiment.run
    monkeypatch.setattr(
        Experiment,
        "run",
        lambda experiment, pool: experiments.append(experiment) or original_run(experiment, pool),
    )
    return experiments


class RecordingClassifier(ClassifierMixin, BaseEstimator):
    training_inputs: ClassVar[list] = []

    def fit(self, values, labels):
        self.classes_ = np.array([0, 1])
        RecordingClassifier.training_inputs.append(values)
        return self

    def decision_function(self, values):
        return values[:, 0]


def test_default_sizes_are_paper_sizes_followed_by_doublings():
    def get_sizes(episode_count):
        grid_points = grid.plan_sample_size_points(SETTINGS, make_window(make_cohort(episode_count)), None)
        return [len(grid_point.sample_rows) for grid_point in grid_points]

    assert get_sizes(11_146) == [*range(200, 1001, 100), *range(2000, 10_001, 1000), 11_146]
    assert get_sizes(50_000)[-4:] == [10_000, 20_000, 40_000, 50_000]
    assert get_sizes(150) == [150]


def test_samples_are_nested_and_grouped_by_person_without_train_test_overlap(tmp_path):
    matrix = make_cohort(200, episodes_per_person=3)
    person_index_matrix = matrix.with_features(
        np.tile(np.arange(600)[:, None] // 3, 12).astype(np.float32), matrix.columns
    )
    plug_in = PlugInSettings("leak_detector", f"{LeakDetector.__module__}.LeakDetector")
    settings = replace(SETTINGS, scaling="raw", learners=(plug_in,))
    small, large, full, oversized = grid_points = list(
        grid.plan_sample_size_points(settings, make_window(person_index_matrix), [400, 200, 601])
    )
    assert [len(grid_point.sample_rows) for grid_point in grid_points] == [198, 399, 600, 0]
    assert set(small.sample_rows) < set(large.sample_rows) < set(full.sample_rows)
    assert set(np.unique(matrix.person_ids[small.sample_rows], return_counts=True)[1]) == {3}
    assert oversized.skip_reason == "more episodes than the study has"

    initial_prediction_count = LeakDetector.prediction_count
    rows, _ = run_grid(grid_points, tmp_path, "leak_detector")
    assert LeakDetector.prediction_count > initial_prediction_count
    assert {row["n"] for row in rows} == {600}


def test_unsampled_rows_are_tested_once_and_excluded_from_training():
    sample_rows = np.arange(0, 300, 3)
    folds = Experiment(make_cohort(300), sample_rows, None, SETTINGS, 100).make_folds()
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(300))
    assert {row for fold in folds for row in fold.train} == set(sample_rows)


def test_class_ratios_have_equal_size_and_sample_without_replacement():
    study_window = make_window(make_cohort(2000))
    event_count = int(study_window.episodes.labels.sum())
    grid_points = list(grid.plan_class_ratio_points(SETTINGS, study_window, grid.PAPER_EVENT_PERCENTS, None))
    ratios = [grid_point.setting for grid_point in grid_points]
    assert ratios == ["50:50", "60:40", "70:30", "80:20", "90:10", "95:5"]
    assert {len(set(grid_point.test_rows)) for grid_point in grid_points} == {2 * event_count}
    rates = [study_window.episodes.labels[grid_point.test_rows].mean() for grid_point in grid_points]
    assert rates == pytest.approx([0.5, 0.4, 0.3, 0.2, 0.1, 0.05], abs=0.5 / (2 * event_count))

    balanced, imbalanced = grid.plan_class_ratio_points(SETTINGS, study_window, [5, 50], 1500)
    assert (balanced.skip_reason, imbalanced.skip_reason) == ("too few events for this ratio and size", None)


def test_common_population_is_intersection_of_fitted_windows(tmp_path):
    matrix = make_cohort(400)
    windows = [
        make_window(matrix, 12, slice(0, 380)),
        study_window := make_window(matrix, 48, slice(100, 400)),
        make_window(matrix, 96, slice(0, 20)),
        make_window(matrix, 168, slice(0, 0), reveals_outcome=True),
    ]
    rows, _ = run_grid(grid.plan_window_points(SETTINGS, study_window, windows), tmp_path)
    auroc_rows = list(get_auroc_rows(rows).values())
    assert [row["n"] for row in auroc_rows] == [380, 300, 20, None, 280, 280, 0, None]
    assert [row["value"] is not None for row in auroc_rows] == [True, True, False, False] * 2
    assert auroc_rows[0]["event_rate"] == matrix.labels[:380].mean()
    assert auroc_rows[2]["reason"].startswith("too few")
    assert auroc_rows[3]["reason"] == grid.REVEALS_OUTCOME_REASON
    assert auroc_rows[0]["difference"] is None
    assert auroc_rows[4]["reference"] == "0 h before, 48 h after, common"
    assert len(rows) == 8 * len(METRICS)


@pytest.mark.parametrize("learner", [LOGISTIC, "ensemble"])
def test_experiment_auroc_and_flag_rate_match_study_cross_validation(learner, tmp_path):
    matrix, settings = make_cohort(), replace(SETTINGS, learners=(LOGISTIC,), outlier_share=0)
    rows, _ = run_grid(grid.plan_scaling_points(settings, make_window(matrix), []), tmp_path, learner)
    expected = cross_validate(matrix, settings, Pool(), None if learner == "ensemble" else learner)
    values = {row["metric"]: row["value"] for row in rows}
    assert values["auroc"] == pytest.approx(roc_auc_score(matrix.labels, expected.risks))
    assert values["flag_rate"] == pytest.approx((expected.risks >= expected.thresholds).mean())
    [cache_file] = tmp_path.iterdir()
    assert set(Cache(tmp_path).read(cache_file.stem).values) == set(METRICS)


@pytest.mark.parametrize("learner", ["recorder", "ensemble"])
@pytest.mark.parametrize("scaling", grid.PAPER_SCALINGS)
def test_learner_input_has_scaling_of_grid_point(scaling, learner, tmp_path):
    matrix = make_cohort().select_columns(lambda column: column.variable != "sodium")
    matrix = matrix.with_features(1000 + 50 * matrix.values, matrix.columns)
    recorder = PlugInSettings("recorder", f"{__name__}.RecordingClassifier")
    settings = replace(SETTINGS, learners=(recorder,), outlier_share=0, second_level=("logistic",))
    RecordingClassifier.training_inputs.clear()
    run_grid(list(grid.plan_scaling_points(settings, make_window(matrix), [scaling]))[:1], tmp_path, learner)
    assert RecordingClassifier.training_inputs
    for values in RecordingClassifier.training_inputs:
        if scaling == "raw":
            assert np.isin(values, matrix.values).all()
        elif scaling == "standard":
            assert np.allclose([values.mean(0), values.std(0)], [[0], [1]], atol=1e-3)
        else:
            assert np.allclose([values.min(0), values.max(0)], [[0], [1]], atol=1e-6)


def test_extended_grid_fits_only_uncached_points(tmp_path, fitted_experiments):
    study_window = make_window(make_cohort(400))
    first_rows, _ = run_grid(grid.plan_sample_size_points(SETTINGS, study_window, [200]), tmp_path)
    cached_rows, messages = run_grid(grid.plan_sample_size_points(SETTINGS, study_window, [200]), tmp_path)
    assert (cached_rows, len(fitted_experiments)) == (first_rows, 2)
    assert "2 of 2 cells done (2 reused)" in messages[-1]
    run_grid(grid.plan_sample_size_points(SETTINGS, study_window, [200, 300]), tmp_path)
    assert [len(experiment.sample_rows) for experiment in fitted_experiments] == [200, 400, 300]


def test_interrupted_write_leaves_no_cache_entry_and_corrupt_entry_is_refitted(
    tmp_path, fitted_experiments, monkeypatch
):
    def interrupt_write(file, **arrays):
        file.write(b"PK")
        raise KeyboardInterrupt

    grid_points = list(grid.plan_scaling_points(SETTINGS, make_window(make_cohort()), []))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(np, "savez", interrupt_write)
        run_grid(grid_points, tmp_path)
    assert not list(tmp_path.glob("*.npz"))

    expected, _ = run_grid(grid_points, tmp_path)
    [cache_file] = tmp_path.glob("*.npz")
    for corrupt_content in (cache_file.read_bytes()[:2000], b"", b"not an archive"):
        cache_file.write_bytes(corrupt_content)
        assert run_grid(grid_points, tmp_path)[0] == expected
    assert len(fitted_experiments) == 5


def test_changed_data_settings_or_code_invalidate_cache(tmp_path, fitted_experiments, monkeypatch):
    def count_fits(matrix, settings=SETTINGS, **options):
        run_grid(grid.plan_scaling_points(settings, make_window(matrix), []), tmp_path, **options)
        return len(fitted_experiments)

    matrix = make_cohort()
    assert count_fits(matrix) == count_fits(make_cohort()) == 1
    matrix.values[0, 1] += 0.001
    assert count_fits(matrix) == 2
    matrix.labels[0] ^= 1
    assert count_fits(matrix) == 3
    changes = {"seed": 2, "folds": 4, "scaling": "raw", "threshold": ThresholdRule(risk=0.3)}
    fit_counts = [count_fits(matrix, replace(SETTINGS, **{key: value})) for key, value in changes.items()]
    assert fit_counts == [4, 5, 6, 7]
    assert (count_fits(matrix, resample_count=101), count_fits(matrix, learner="lightgbm")) == (8, 9)
    monkeypatch.setattr(cache, "SOURCE_PATTERNS", cache.SOURCE_PATTERNS[1:])
    monkeypatch.setattr(cache, "_describe_library_code", cache._describe_library_code.__wrapped__)
    assert count_fits(matrix) == 10


def test_changed_plug_in_source_invalidates_cache(tmp_path, fitted_experiments, monkeypatch):
    code = "from sklearn.naive_bayes import GaussianNB\nclass CustomLearner(GaussianNB): pass\n"
    monkeypatch.syspath_prepend(tmp_path)
    settings = replace(SETTINGS, learners=(PlugInSettings("custom", "edited_learner.CustomLearner"),))
    for appended_code in ("", "", "changed = True"):
        (tmp_path / "edited_learner.py").write_text(code + appended_code)
        run_grid(
            grid.plan_scaling_points(settings, make_window(make_cohort()), []), tmp_path / "cache", "custom"
        )
    assert len(fitted_experiments) == 2


def test_remaining_time_scales_with_pending_sample_sizes():
    messages = []
    progress = Progress([1000, 1000, 1000, 9000], messages.append)
    progress.record_fit(30)
    progress.record_cache_hit()
    progress.record_fit(10)
    progress.record_fit(45)
    assert messages == [
        "1 of 4 cells done (0 reused), about 4 min left",
        "3 of 4 cells done (1 reused), about 50 s left",
        "4 of 4 cells done (1 reused) in 85 s",
    ]


def test_riley_matches_the_worked_example_of_pmsampsize():
    assert riley.compute_min_sample_sizes(24, 0.174, 0.288) == (623, 662, 221)
    # pmsampsize simulates this step, and returns 660 or 661.
    r_squared = riley.compute_cox_snell(0.89, 0.174)
    assert max(riley.compute_min_sample_sizes(24, 0.174, r_squared)) == pytest.approx(660, abs=2)


@pytest.mark.parametrize(
    ("values", "expected_size"),
    [
        ([0.70, 0.795, 0.80, 0.80, 0.80], 400),
        ([0.80, 0.75, 0.795, 0.80, 0.80], 800),
        ([0.60, 0.70, 0.75, 0.795, 0.80], None),
    ],
)
def test_plateau_extends_to_full_sample_and_spans_a_doubling(values, expected_size):
    curve = [
        {"sampled_n": n, "value": value} for n, value in zip([200, 400, 800, 1600, 2000], values, strict=True)
    ]
    assert (findings.find_plateau(curve) or {}).get("sampled_n") == expected_size


def summarize(rows, analysis):
    return findings.summarize_analysis(rows, analysis, DesignSettings(sample_size=True))


def test_summary_suggests_earliest_window_with_predictive_feature(tmp_path):
    matrix = make_cohort(600)
    matrix_without_signal = matrix.select_columns(lambda column: column.variable != "lactate")
    windows = [
        make_window(matrix_without_signal, 6),
        make_window(matrix, 24),
        study_window := make_window(matrix, 48),
    ]
    rows, _ = run_grid(grid.plan_window_points(SETTINGS, study_window, windows), tmp_path)
    assert summarize(rows, "window")["suggested_setting"] == "0 h before, 24 h after, common"
    assert get_auroc_rows(rows)["0 h before, 6 h after, common"]["difference_high"] < 0


def test_summary_reports_misleading_accuracy_and_chance_level_auroc(tmp_path):
    matrix = make_cohort(3000)
    rows, _ = run_grid(grid.plan_class_ratio_points(SETTINGS, make_window(matrix), [50, 5], None), tmp_path)
    assert "mislead: accuracy" in summarize(rows, "class_ratio")["finding"]

    noise_window = make_window(matrix.select_columns(lambda column: column.variable == "breaths"))
    rows, _ = run_grid(grid.plan_sample_size_points(SETTINGS, noise_window, [200]), tmp_path)
    assert summarize(rows, "sample_size") == {
        "finding": "Even with all episodes the model is not clearly better than chance."
    }


@pytest.mark.parametrize(("event_count", "non_event_count"), [(0, 0), (0, 300), (3, 300), (8, 300), (300, 0)])
def test_small_class_gives_null_reasons_and_report_section_without_estimates(
    event_count, non_event_count, tmp_path
):
    matrix = make_cohort(2000)
    study_window = make_window(matrix, rows=select_rows_by_class(matrix, event_count, non_event_count))
    design = {"sample_size": True, "class_ratio": True, "scaling": True}
    rows, _ = run_grid(
        grid.plan_grid(DesignSettings(**design), SETTINGS, study_window, [study_window]), tmp_path
    )
    assert all(row["value"] is not None or row["reason"] for row in rows)

    summary_rows = [
        {"analysis": name, "model": LOGISTIC, "caution": "", "riley_minimum": None} | summarize(rows, name)
        for name in ["window", *design]
    ]
    results = SimpleNamespace(
        get_rows={"design_metrics": rows, "design_summary": summary_rows}.get, policy=SHAREABLE
    )
    html = TEMPLATES.get_template("design.html").render(
        build_context(results), settings=vars(SETTINGS), is_internal=False
    )
    assert html.count("Too few cells could be fitted") == 4
    assert not re.search(r"0\.\d\d|<figure>", html)


def test_heat_maps_suppress_small_classes_and_round_counts(tmp_path):
    matrix = make_cohort(400)
    small_class_rows = select_rows_by_class(matrix, 8, 100)
    windows = [
        study_window := make_window(matrix, 12, slice(0, 393)),
        make_window(matrix, 48, small_class_rows),
    ]
    rows, _ = run_grid(grid.plan_window_points(SETTINGS, study_window, windows), tmp_path)
    grids = build_heat_maps(list(get_auroc_rows(rows).values()), SHAREABLE)
    assert grids["at_risk"][0][12]["n"] == 400
    assert grids["at_risk"][0][48] == grids["common"][0][12] == {"note": SUPPRESSED}
    assert summarize(rows, "window")["finding"].startswith("Too few cells")
