"""Times cross-validation plus the final fit, in wardcast and in scikit-learn's StackingClassifier.

    python benchmarks/stacking.py wardcast.duckdb mortality_48h

Both use the same preprocessing, learners, folds and worker count. scikit-learn does no tuning: each of its
base estimators gets the hyperparameters that wardcast's final model selected.
"""

import argparse
import os
import time
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import duckdb
import numpy as np
from joblib.externals.loky import get_reusable_executor
from measurements import Table, add_record_option, report_table
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import StackingClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from wardcast.config import StudySettings
from wardcast.ml import splits
from wardcast.ml.arrays import Floats, Integers, to_risk
from wardcast.ml.cross_validation import fit_folds
from wardcast.ml.ensemble_specs import BaseEstimatorSpec, make_ensemble_spec
from wardcast.ml.learners.base import fit_path
from wardcast.ml.matrix import Column, Matrix
from wardcast.ml.preprocessing import find_outliers, fit_preprocessor
from wardcast.parallel.local_executor import LocalExecutor, get_worker_count
from wardcast.parallel.pool import Pool
from wardcast.pipelines.loading import TrainingRelations, load_dataset

# The table behind each field of TrainingRelations.
TABLES = {
    "studies": "main_internal.wardcast_int_fit_studies",
    "episodes": "main_internal.wardcast_int_fit_episodes",
    "variables": "variables",
    "aggregates": "main_internal.wardcast_seed_aggregates",
    "features": "main_internal.wardcast_int_study_aggregates",
    "untimed_features": "main_internal.wardcast_int_episode_aggregates where is_untimed",
    "supplied_scores": "main_internal.wardcast_int_supplied_scores",
    "sites": "main_internal.wardcast_int_store_studies",
    "candidates": "episodes",
}


class BaseEstimatorAdapter(ClassifierMixin, BaseEstimator):
    """One of wardcast's base estimators, with its preprocessor, as a scikit-learn classifier."""

    def __init__(self, spec: BaseEstimatorSpec, column_indexes: dict[Column, int]) -> None:
        self.spec, self.column_indexes = spec, column_indexes

    def fit(self, values: Floats, labels: Integers) -> BaseEstimatorAdapter:
        config = self.spec.preprocessor_config
        self.classes_ = np.array([0, 1])
        self.preprocessor_, transformed = fit_preprocessor(self._make_matrix(values, labels), config)
        is_inlier = ~find_outliers(transformed, labels, config.outlier_fraction)
        [self.predictor_] = fit_path(self.spec.learner, transformed[is_inlier], labels[is_inlier], seed=1)
        return self

    def decision_function(self, values: Floats) -> Floats:
        matrix = self._make_matrix(values, np.zeros(len(values), int))
        return self.predictor_.predict_log_odds(self.preprocessor_.transform(matrix))

    def predict(self, values: Floats) -> Integers:
        return (self.decision_function(values) > 0).astype(int)

    def _make_matrix(self, values: Floats, labels: Integers) -> Matrix:
        selected_values = values.take(list(self.column_indexes.values()), axis=1)
        return Matrix(selected_values, tuple(self.column_indexes), np.arange(len(values)), labels)

    def __sklearn_clone__(self) -> BaseEstimatorAdapter:
        return BaseEstimatorAdapter(self.spec, self.column_indexes)


def fit_with_wardcast(
    settings: StudySettings, matrix: Matrix, fold_ids: Integers
) -> tuple[Floats, list[BaseEstimatorSpec]]:
    """Return the out-of-fold risks, and the base estimators with the final model's hyperparameters."""
    rows = np.arange(len(matrix))
    ensemble_spec = make_ensemble_spec(settings, len(matrix))
    folds = [splits.make_final_fold(rows, fold_ids, rows[:0]), *splits.make_cv_folds(rows, fold_ids)]
    pool = Pool(LocalExecutor(get_worker_count()))
    final_fit, *cv_fits = fit_folds(matrix, ensemble_spec, folds, settings, pool, ("holdout",))
    risks = np.empty(len(rows))
    for fit in cv_fits:
        risks[fit.fold.test] = fit.risks
    specs = map(
        select_candidate, ensemble_spec.base_estimators, final_fit.tuning.candidate_indexes, strict=True
    )
    return risks, list(specs)


def select_candidate(spec: BaseEstimatorSpec, candidate_index: int) -> BaseEstimatorSpec:
    """Return `spec` with each tuple of candidate hyperparameters reduced to the one at `candidate_index`."""
    hyperparameters = {
        name: (value[candidate_index],)
        for name, value in vars(spec.learner).items()
        if isinstance(value, tuple)
    }
    return replace(spec, learner=replace(spec.learner, **hyperparameters))


def fit_with_scikit_learn(specs: list[BaseEstimatorSpec], matrix: Matrix, fold_ids: Integers) -> Floats:
    def make_adapter(spec: BaseEstimatorSpec) -> BaseEstimatorAdapter:
        config = spec.preprocessor_config
        column_indexes = {
            column: index for index, column in enumerate(matrix.columns) if config.includes_column(column)
        }
        return BaseEstimatorAdapter(spec, column_indexes)

    stack = StackingClassifier(
        [(spec.name, make_adapter(spec)) for spec in specs],
        LogisticRegression(alpha=1 / 0.03, max_iter=1000),
        cv=int(fold_ids.max()),
        n_jobs=get_worker_count(),
    )
    log_odds = cross_val_predict(
        stack, matrix.values, matrix.labels, cv=PredefinedSplit(fold_ids), method="decision_function"
    )
    stack.fit(matrix.values, matrix.labels)
    return to_risk(log_odds)


def time_call[Result](function: Callable[[], Result]) -> tuple[Result, float, float]:
    """Return the result, the elapsed seconds and the CPU seconds, which include starting the workers."""
    started_at, initial_cpu_seconds = time.perf_counter(), sum(os.times()[:4])
    result = function()
    # os.times includes the CPU time of a worker only after it has exited.
    get_reusable_executor(reuse=True).shutdown(wait=True)
    return result, time.perf_counter() - started_at, sum(os.times()[:4]) - initial_cpu_seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("database", help="a DuckDB file that dbt build has filled")
    parser.add_argument("study")
    add_record_option(parser, "stacking")
    options = parser.parse_args()
    warnings.simplefilter("ignore", ConvergenceWarning)
    with duckdb.connect(options.database, read_only=True) as connection:
        relations = {name: connection.sql(f"from {table}") for name, table in TABLES.items()}
        dataset = load_dataset(TrainingRelations(connection, **relations), options.study)
    matrix, settings = dataset.matrix.take(dataset.training_rows), dataset.settings
    fold_ids = splits.assign_folds(matrix, np.arange(len(matrix)), settings.folds, settings.seed)

    def format_row(name: str, risks: Floats, seconds: float, cpu_seconds: float) -> list[str]:
        return [name, f"{seconds:.0f}", f"{cpu_seconds:.0f}", f"{roc_auc_score(matrix.labels, risks):.3f}"]

    (risks, specs), *times = time_call(partial(fit_with_wardcast, settings, matrix, fold_ids))
    rows = [
        format_row("wardcast", risks, *times),
        format_row(
            "`StackingClassifier`", *time_call(partial(fit_with_scikit_learn, specs, matrix, fold_ids))
        ),
    ]
    note = f"The run had {len(matrix):,} episodes, {len(specs)} members and {get_worker_count()} workers."
    report_table(Table(["Implementation", "Seconds", "CPU seconds", "AUROC"], rows, [note]), options.record)


if __name__ == "__main__":
    main()
