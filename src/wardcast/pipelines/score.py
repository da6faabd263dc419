"""Scores a study with a stored model, and validates and recalibrates the model where there are labels."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from wardcast.ml import inspection, splits
from wardcast.ml.arrays import Floats, Integers, to_risk
from wardcast.ml.cross_validation import FoldFit
from wardcast.ml.dataset import TrainingDataset
from wardcast.ml.embeddings import compute_embeddings
from wardcast.ml.ensemble_specs import ENSEMBLE
from wardcast.ml.final_estimator import Tuning
from wardcast.ml.matrix import UNLABELLED, Matrix
from wardcast.ml.stack import Stack
from wardcast.ml.training import add_follow_up_error, evaluate_supplied_scores, make_saps2_matrix
from wardcast.model_store.hierarchy import check_hierarchy
from wardcast.model_store.model import Model, Site, check_storable
from wardcast.model_store.recalibration import recalibrate_model
from wardcast.model_store.repository import get_model_directory, load_model, save_model
from wardcast.model_store.source_digests import find_seen_people
from wardcast.parallel.pool import Pool
from wardcast.pipelines.fit_batches import (
    make_explanation_batches,
    make_fold_batches,
    make_supplied_score_batches,
)
from wardcast.pipelines.stored_batches import (
    make_metadata_batches,
    make_reference_batches,
    make_score_batch,
    make_stored_model_batch,
)
from wardcast.pipelines.study_tables import Batch, make_batch

# Permutation importance and t-SNE are meaningless on fewer episodes.
MIN_EXPLAINED_EPISODES = 20


def score_study(dataset: TrainingDataset, site: Site, pool: Pool) -> Iterator[Batch]:
    directory = Path(site.settings["use_model"]).expanduser()
    model, matrix, settings = load_model(directory), dataset.matrix, dataset.settings
    seen_person_ids = find_seen_people(model.metadata["sources"], site.candidates, settings.trained_here)
    is_seen, is_labelled = np.isin(matrix.person_ids, seen_person_ids), matrix.labels != UNLABELLED
    # A returning patient is recognized only by earlier episodes, which an extract of recent ones lacks.
    is_overlap_unknown = settings.trained_here and not is_seen.any()
    test_rows = np.flatnonzero(is_labelled & ~is_seen & (not is_overlap_unknown))
    pool.log_info(f"scoring {len(matrix):,} episodes with model {model.version}")

    yield from make_metadata_batches(model)
    yield from make_reference_batches(model.reference)
    yield make_stored_model_batch(model, "used", directory, check_hierarchy(model.metadata, site))
    risks: Floats = np.empty(0)
    if len(matrix):
        risks = inspection.predict_risks(model.ensemble, matrix, pool.with_prefix("scores"))
        yield make_score_batch(dataset, model.reference, risks, is_seen)
    if len(matrix) and settings.explanations:
        drivers = inspection.find_drivers(
            model.ensemble, matrix, model.reference.typical_episode, pool.with_prefix("drivers")
        )
        yield from make_explanation_batches(dataset, drivers=drivers)

    if len(test_rows):
        yield from _validate_model(model, dataset, test_rows, risks[test_rows], pool)
    else:
        reason = (
            "the model may have learnt from everyone with an outcome"
            if is_labelled.any()
            else add_follow_up_error("no episode has a known outcome", dataset)
        )
        yield make_batch("splits", split="external", fold=1, reason=reason)
    if settings.recalibrate:
        yield from _recalibrate_and_store(model, dataset, site, test_rows, pool)


def _validate_model(
    model: Model, dataset: TrainingDataset, rows: Integers, risks: Floats, pool: Pool
) -> Iterator[Batch]:
    stack, test_matrix, settings = model.ensemble, dataset.matrix.take(rows), dataset.settings
    episode_ids = dataset.episode_ids[rows]
    fold = splits.Fold("external", 1, rows[:0], rows, rows[:0])
    yield from make_fold_batches(dataset, fold)
    yield _make_external_batch(ENSEMBLE, episode_ids, risks, stack.threshold)
    base_log_odds = np.vstack(inspection.map_row_blocks(_predict_base_log_odds, stack, test_matrix, pool))
    for estimator in model.metadata["members"]:
        base_risks = to_risk(base_log_odds[:, estimator["place"]])
        yield _make_external_batch(estimator["model"], episode_ids, base_risks, estimator["threshold"])
    for name, baseline in model.baselines.items():
        inputs = make_saps2_matrix(dataset).take(rows) if name == "saps2" else test_matrix
        yield make_batch("models", model=name, role="baseline")
        yield _make_external_batch(
            name, episode_ids, inspection.predict_risks(baseline, inputs, pool), baseline.threshold
        )

    # Only this site has the supplied scores, so their thresholds and recalibration are cross-validated here.
    folds = splits.make_cv_folds(
        rows, splits.assign_folds(dataset.matrix, rows, settings.folds, settings.seed)
    )
    folds = [replace(cv_fold, split=fold.split, number=fold.number) for cv_fold in folds]
    yield from make_supplied_score_batches(dataset, evaluate_supplied_scores(dataset, folds, pool))

    if settings.explanations and len(rows) >= MIN_EXPLAINED_EPISODES and dataset.matrix.columns:
        tuning = Tuning([], [], stack.combiner, stack.threshold, None)
        fits = [FoldFit(fold, tuning, base_log_odds, risks, [], stack)]
        yield from make_explanation_batches(
            dataset,
            importances=inspection.measure_importance(
                dataset.matrix, fits, settings.seed, pool.with_prefix("importance")
            ),
            embeddings=compute_embeddings(dataset.matrix, fits, settings.seed, pool.with_prefix("t-SNE")),
        )


def _recalibrate_and_store(
    model: Model, dataset: TrainingDataset, site: Site, rows: Integers, pool: Pool
) -> Iterator[Batch]:
    matrix = dataset.matrix
    if reason := splits.check_min_samples(matrix, rows, dataset.settings.folds) or check_storable(
        matrix, rows
    ):
        yield from _make_skipped_recalibration_batches(reason)
        return
    log_odds = np.concatenate(inspection.map_row_blocks(_predict_log_odds, model.ensemble, matrix, pool))
    result = recalibrate_model(model, dataset, site, rows, log_odds)
    if result.model.metadata["recalibrations"][-1]["slope"] <= 0:
        yield from _make_skipped_recalibration_batches("the model's risks do not rise with the outcome here")
        return
    directory = get_model_directory(site.model_store, dataset.name, result.model.version)
    save_model(result.model, directory)
    pool.log_info(f"recalibrated model stored in {directory}")

    yield make_stored_model_batch(result.model, "recalibrated", directory)
    yield make_batch("models", model="ensemble_recalibrated", role="recalibrated")
    yield _make_external_batch(
        "ensemble_recalibrated", dataset.episode_ids[rows], result.risks, result.thresholds
    )
    for fold in result.folds:
        yield from make_fold_batches(dataset, fold)


def _make_external_batch(
    model: str, episode_ids: NDArray[np.str_], risks: Floats, threshold: float | Floats
) -> Batch:
    return make_batch(
        "predictions",
        model=model,
        split="external",
        fold=1,
        episode_id=episode_ids,
        risk=risks,
        threshold=threshold,
    )


def _make_skipped_recalibration_batches(reason: str) -> Iterator[Batch]:
    yield make_batch("splits", split="recalibration", reason=reason)
    yield make_batch("stored_models", role="recalibrated", reason=reason)


def _predict_base_log_odds(stack: Stack, matrix: Matrix) -> Floats:
    return stack.predict_base_log_odds(stack.preprocess(matrix), len(matrix))


def _predict_log_odds(stack: Stack, matrix: Matrix) -> Floats:
    return stack.combiner.predict_log_odds(_predict_base_log_odds(stack, matrix))
