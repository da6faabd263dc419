"""Fits one study: its ensemble on every split, then baselines, shortcut models and explanations."""

from dataclasses import dataclass, field, replace

import numpy as np

from wardcast.ml import ensemble_specs, inspection, shortcuts, splits
from wardcast.ml.arrays import Floats, to_log_odds
from wardcast.ml.cross_validation import FoldFit, fit_folds
from wardcast.ml.dataset import TrainingDataset
from wardcast.ml.embeddings import Embedding, compute_embeddings
from wardcast.ml.ensemble_specs import EnsembleSpec
from wardcast.ml.matrix import UNLABELLED, Matrix
from wardcast.ml.splits import Fold
from wardcast.ml.stack import Stack
from wardcast.ml.supplied_scores import ScorePrediction, evaluate_score, to_score_matrix
from wardcast.parallel.pool import Pool

# The baselines that are stored with a model, for comparison at other sites.
STORED_BASELINES = ("prevalence", "logistic_regression", "xgboost", "saps2")
# XGBoost on all features, with NaN, needs four times the matrix's memory. Above this many values, its fits
# run sequentially.
MAX_PARALLEL_XGBOOST_VALUES = 50_000_000


@dataclass(frozen=True, eq=False)
class StudyFit:
    ensemble_spec: EnsembleSpec
    # Includes the folds that could not be fitted. The first is the final model's.
    folds: list[Fold]
    ensemble: list[FoldFit]
    stack: Stack
    risks: Floats
    baselines: dict[str, list[FoldFit]]
    supplied_scores: list[ScorePrediction]
    shortcuts: dict[str, list[FoldFit]]
    importance: list[inspection.Importance] = field(default_factory=list)
    drivers: inspection.Drivers | None = None
    embeddings: list[Embedding] = field(default_factory=list)


def check_fittable(dataset: TrainingDataset) -> str | None:
    """Return the reason that `dataset` cannot be fitted, or None if it can."""
    if not len(dataset.matrix):
        return "no eligible episodes"
    reason = splits.check_min_samples(dataset.matrix, dataset.training_rows, dataset.settings.folds)
    return reason and add_follow_up_error(reason, dataset)


def add_follow_up_error(reason: str, dataset: TrainingDataset) -> str:
    """Return `reason`, followed by the source table and setting that explain the missing labels, if any."""
    return f"{reason}, because {dataset.follow_up_error}" if dataset.follow_up_error else reason


def plan_folds(dataset: TrainingDataset) -> list[Fold]:
    matrix, rows, fold_count, seed = (
        dataset.matrix,
        dataset.training_rows,
        dataset.settings.folds,
        dataset.settings.seed,
    )
    fold_ids = splits.assign_folds(matrix, rows, fold_count, seed)
    holdout_rows = np.flatnonzero((matrix.labels != UNLABELLED) & dataset.is_holdout)
    folds = [splits.make_final_fold(rows, fold_ids, holdout_rows), *splits.make_cv_folds(rows, fold_ids)]
    if "temporal" in dataset.settings.validation:
        times = dataset.predict_at, dataset.label_known_at, dataset.temporal_cut_at
        folds.append(splits.make_temporal_fold(matrix, rows, *times, fold_count, seed))
    if "site" in dataset.settings.validation:
        folds += splits.make_site_folds(matrix, rows, dataset.sites, fold_count, seed)
    return folds


def fit_study(dataset: TrainingDataset, pool: Pool) -> StudyFit:
    matrix, settings = dataset.matrix, dataset.settings
    folds = plan_folds(dataset)
    fittable_folds = [fold for fold in folds if fold.reason is None]
    ensemble_spec = ensemble_specs.make_ensemble_spec(settings, len(dataset.training_rows))
    retained_splits = ("holdout", "cv") if settings.explanations or settings.shortcut_checks else ("holdout",)
    ensemble = fit_folds(
        matrix, ensemble_spec, fittable_folds, settings, pool.with_prefix("ensemble"), retained_splits
    )
    stack, cv_fits = ensemble[0].stack, [fit for fit in ensemble if fit.fold.split == "cv"]
    assert stack is not None

    fit = StudyFit(
        ensemble_spec,
        folds,
        ensemble,
        stack,
        inspection.predict_risks(stack, matrix, pool.with_prefix("scores")),
        _fit_baselines(dataset, ensemble_spec, fittable_folds, pool),
        evaluate_supplied_scores(dataset, fittable_folds, pool),
        _fit_shortcuts(dataset, ensemble_spec, cv_fits, pool.with_prefix("shortcut checks"))
        if settings.shortcut_checks
        else {},
    )
    if not settings.explanations:
        return fit
    typical_episode = inspection.make_typical_episode(matrix.take(dataset.training_rows))
    return replace(
        fit,
        importance=inspection.measure_importance(
            matrix, cv_fits, settings.seed, pool.with_prefix("importance")
        ),
        drivers=inspection.find_drivers(stack, matrix, typical_episode, pool.with_prefix("drivers")),
        embeddings=compute_embeddings(matrix, cv_fits, settings.seed, pool.with_prefix("t-SNE")),
    )


def evaluate_supplied_scores(
    dataset: TrainingDataset, folds: list[Fold], pool: Pool
) -> list[ScorePrediction]:
    return [
        prediction
        for score in dataset.supplied_scores
        for prediction in evaluate_score(
            score, dataset.matrix, folds, dataset.settings, pool.with_prefix(f"score {score.name}")
        )
    ]


def make_saps2_matrix(dataset: TrainingDataset) -> Matrix:
    return to_score_matrix(dataset.matrix, to_log_odds(dataset.saps2_risks))


def _fit_baselines(
    dataset: TrainingDataset, ensemble_spec: EnsembleSpec, folds: list[Fold], pool: Pool
) -> dict[str, list[FoldFit]]:
    matrix, folds_with_test_rows = dataset.matrix, [fold for fold in folds if len(fold.test)]
    baselines = {
        "prevalence": (matrix.select_columns(lambda _: False), ensemble_specs.make_baseline_spec("score")),
        "logistic_regression": (matrix, ensemble_specs.make_baseline_spec("logistic_regression")),
        "xgboost": (matrix, ensemble_specs.make_baseline_spec("xgboost")),
        "saps2": (make_saps2_matrix(dataset), ensemble_specs.make_baseline_spec("published")),
        "ensemble_saps2": (
            matrix.select_columns(lambda column: column.is_saps2),
            ensemble_specs.limit_tuning(ensemble_spec),
        ),
    }
    fits: dict[str, list[FoldFit]] = {}
    for name in dataset.settings.baselines:
        inputs, baseline_spec = baselines[name]
        baseline_folds, retained_splits = (
            (folds, ("holdout",)) if name in STORED_BASELINES else (folds_with_test_rows, ())
        )
        is_memory_limited = name == "xgboost" and matrix.values.size > MAX_PARALLEL_XGBOOST_VALUES
        baseline_pool = pool.limit_memory() if is_memory_limited else pool
        fits[name] = fit_folds(
            inputs,
            baseline_spec,
            baseline_folds,
            dataset.settings,
            baseline_pool.with_prefix(f"baseline {name}"),
            retained_splits,
        )
    return fits


def _fit_shortcuts(
    dataset: TrainingDataset, ensemble_spec: EnsembleSpec, cv_fits: list[FoldFit], pool: Pool
) -> dict[str, list[FoldFit]]:
    matrix, settings = dataset.matrix, dataset.settings
    return {
        "without_pattern": shortcuts.fit_without_pattern(matrix, ensemble_spec, cv_fits, settings, pool),
        "pattern_only": shortcuts.fit_pattern_only(matrix, cv_fits, settings, pool),
        "ignoring_result_times": shortcuts.fit_ignoring_result_times(
            matrix, dataset.untimed, ensemble_spec, cv_fits, settings, pool
        ),
    }
