"""Converts a study's fit to batches of the fit tables."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any

import numpy as np
import pyarrow as pa

from wardcast.disclosure import count_people
from wardcast.ml.arrays import to_risk
from wardcast.ml.cross_validation import FoldFit
from wardcast.ml.dataset import TrainingDataset
from wardcast.ml.embeddings import Embedding
from wardcast.ml.ensemble_specs import ENSEMBLE, EnsembleSpec
from wardcast.ml.inspection import Drivers, Importance
from wardcast.ml.splits import Fold
from wardcast.ml.supplied_scores import ScorePrediction
from wardcast.ml.training import StudyFit
from wardcast.pipelines.study_tables import Batch, make_batch


def summarize_dataset(dataset: TrainingDataset) -> dict[str, Any]:
    """Return the columns of table `fits` that need no model."""
    training = dataset.matrix.take(dataset.training_rows)
    event_people, non_event_people = dataset.matrix.count_people_by_class(dataset.training_rows)
    return {
        "data_fingerprint": training.compute_fingerprint(),
        "seed": dataset.settings.seed,
        "n": len(training),
        "events": int(training.labels.sum()),
        "people": count_people(training.person_ids),
        "event_people": event_people,
        "non_event_people": non_event_people,
        "feature_count": len(training.columns),
    }


def make_unfitted_batches(dataset: TrainingDataset, reason: str) -> Iterator[Batch]:
    yield make_batch("fits", **summarize_dataset(dataset), reason=reason)
    yield make_batch("splits", split=["cv", *dataset.settings.validation], reason=reason)


def make_fitted_batches(dataset: TrainingDataset, fit: StudyFit) -> Iterator[Batch]:
    """Yield the batches of every table except `fits`, `scores` and `stored_models`."""
    yield from (_make_choice_batch(fit.ensemble_spec, fold_fit) for fold_fit in fit.ensemble)
    yield from _make_model_batches(fit)
    for fold in fit.folds:
        # The final model has test rows only when a holdout is unlocked.
        if fold.split != "holdout" or len(fold.test):
            yield from make_fold_batches(dataset, fold)
        elif dataset.is_holdout.any():
            yield make_batch("splits", split="holdout", reason="no labelled episodes in the holdout")
    yield from _make_prediction_batches(dataset, fit)
    yield from make_supplied_score_batches(dataset, fit.supplied_scores)
    yield from make_explanation_batches(dataset, fit.importance, fit.embeddings, fit.drivers)


def make_fold_batches(dataset: TrainingDataset, fold: Fold) -> Iterator[Batch]:
    key = {"split": fold.split, "fold": fold.number}
    yield make_batch("splits", **key, cut_at=fold.cut_at, site=fold.site, reason=fold.reason)
    if fold.reason is None:
        for role, rows in [("train", fold.train), ("test", fold.test)]:
            yield make_batch("memberships", **key, role=role, episode_id=dataset.episode_ids[rows])


def make_supplied_score_batches(
    dataset: TrainingDataset, predictions: list[ScorePrediction]
) -> Iterator[Batch]:
    names = [
        *(score.name for score in dataset.supplied_scores),
        *(prediction.model for prediction in predictions),
    ]
    yield make_batch("models", model=list(dict.fromkeys(names)), role="baseline")
    for prediction in predictions:
        yield make_batch(
            "predictions",
            model=prediction.model,
            split=prediction.fold.split,
            fold=prediction.fold.number,
            episode_id=dataset.episode_ids[prediction.fold.test],
            threshold=prediction.threshold,
            **{"risk" if prediction.is_risk else "score": prediction.values},
        )


def make_explanation_batches(
    dataset: TrainingDataset,
    importances: Iterable[Importance] = (),
    embeddings: Iterable[Embedding] = (),
    drivers: Drivers | None = None,
) -> Iterator[Batch]:
    yield from (make_batch("importances", **asdict(importance)) for importance in importances)
    for embedding in embeddings:
        x, y = embedding.points.T
        yield make_batch(
            "embeddings", view=embedding.view, episode_id=dataset.episode_ids[embedding.rows], x=x, y=y
        )
    if drivers:
        # A variable with no contribution is not a driver.
        rows, ranks = np.nonzero(np.abs(drivers.contributions) > 1e-9)
        yield make_batch(
            "drivers",
            episode_id=dataset.episode_ids[rows],
            rank=ranks + 1,
            variable=np.array(drivers.variables, dtype=str)[drivers.indexes[rows, ranks]],
            contribution=drivers.contributions[rows, ranks],
        )


def _make_model_batches(fit: StudyFit) -> Iterator[Batch]:
    tuning, estimators = fit.ensemble[0].tuning, fit.ensemble_spec.base_estimators
    assert tuning.final_estimator is not None
    yield make_batch("models", model=ENSEMBLE, role="ensemble", learner=tuning.final_estimator[0])
    yield make_batch("models", model=list(fit.baselines), role="baseline")
    yield make_batch("models", model=list(fit.shortcuts), role="shortcut")
    yield make_batch(
        "models",
        model=[estimator.name for estimator in estimators],
        role="member",
        learner=[estimator.learner_name for estimator in estimators],
        feature_set=[estimator.feature_set for estimator in estimators],
        weight=tuning.combiner.ablation_importance,
    )


def _make_prediction_batches(dataset: TrainingDataset, fit: StudyFit) -> Iterator[Batch]:
    # All models share each fold's array of episode ids.
    keys = {
        fold: {
            "split": fold.split,
            "fold": fold.number,
            "episode_id": pa.array(dataset.episode_ids[fold.test], pa.string()),
        }
        for fold in fit.folds
    }
    for model, fold_fits in ({ENSEMBLE: fit.ensemble} | fit.baselines | fit.shortcuts).items():
        for fold_fit in fold_fits:
            yield make_batch(
                "predictions",
                **keys[fold_fit.fold],
                model=model,
                risk=fold_fit.risks,
                threshold=fold_fit.tuning.threshold,
            )
    for fold_fit in fit.ensemble:
        for index, estimator in enumerate(fit.ensemble_spec.base_estimators):
            yield make_batch(
                "predictions",
                **keys[fold_fit.fold],
                model=estimator.name,
                risk=to_risk(fold_fit.base_log_odds[:, index]),
                threshold=fold_fit.tuning.base_thresholds[index],
            )


def _make_choice_batch(ensemble_spec: EnsembleSpec, fit: FoldFit) -> Batch:
    choices: dict[tuple[str, str], list[str]] = {}
    for estimator, notes, candidate in zip(
        ensemble_spec.base_estimators, fit.notes, fit.tuning.candidate_indexes, strict=True
    ):
        for step, choice in notes:
            choices.setdefault((step, estimator.name), []).append(choice)
        choices["tuning", estimator.name] = [estimator.learner.candidates[candidate]]
    calibration = fit.tuning.combiner.calibration
    choices["second_level", ENSEMBLE] = [": ".join(fit.tuning.final_estimator or ())]
    choices["calibration", ENSEMBLE] = [
        f"slope {calibration.weights[0]:.3f}, intercept {calibration.intercept:.3f}"
    ]
    choices["threshold", ENSEMBLE] = [f"{fit.tuning.threshold:.4f}"]
    return make_batch(
        "choices",
        split="final" if fit.fold.split == "holdout" else fit.fold.split,
        fold=fit.fold.number,
        step=[step for step, _ in choices],
        subject=[subject for _, subject in choices],
        choice=["; ".join(texts) for texts in choices.values()],
    )
