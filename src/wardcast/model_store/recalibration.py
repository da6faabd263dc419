"""Recalibrates a stored model on a new site's outcomes. The ranking of episodes is unchanged."""

from dataclasses import dataclass, replace

import numpy as np

from wardcast.ml.arrays import Floats, Integers, to_log_odds, to_risk
from wardcast.ml.blending import fit_calibration
from wardcast.ml.dataset import TrainingDataset
from wardcast.ml.predictors import LinearPredictor
from wardcast.ml.splits import Fold, assign_folds, make_cv_folds
from wardcast.ml.thresholds import choose_threshold
from wardcast.model_store.model import DESCRIPTION_SETTINGS, Model, Site, get_portable_settings
from wardcast.model_store.reference import compute_distribution
from wardcast.model_store.source_digests import compute_source_digests
from wardcast.model_store.versioning import compute_model_version


@dataclass(frozen=True, eq=False)
class Recalibration:
    model: Model
    folds: list[Fold]
    # Out-of-fold values, one per recalibration row.
    risks: Floats
    thresholds: Floats


def recalibrate_model(
    model: Model, dataset: TrainingDataset, site: Site, rows: Integers, log_odds: Floats
) -> Recalibration:
    """Recalibrate `model` on `rows`. `log_odds` has the output of `model` for every episode of `dataset`."""
    method, labels = str(dataset.settings.recalibrate), dataset.matrix.labels

    def fit_rows(train: Integers) -> tuple[LinearPredictor, float]:
        adjustment = fit_adjustment(method, log_odds[train], labels[train])
        train_risks = to_risk(adjustment.predict_log_odds(log_odds[train, None]))
        return adjustment, choose_threshold(dataset.settings.threshold, train_risks, labels[train])

    folds = make_cv_folds(
        rows, assign_folds(dataset.matrix, rows, dataset.settings.folds, dataset.settings.seed)
    )
    risks, thresholds = np.empty(len(labels)), np.empty(len(labels))
    for fold in folds:
        adjustment, thresholds[fold.test] = fit_rows(fold.train)
        risks[fold.test] = to_risk(adjustment.predict_log_odds(log_odds[fold.test, None]))

    adjustment, threshold = fit_rows(rows)
    slope, combiner = float(adjustment.weights[0]), model.ensemble.combiner
    calibration = LinearPredictor(
        slope * combiner.calibration.weights, slope * combiner.calibration.intercept + adjustment.intercept
    )
    fingerprint = dataset.matrix.take(rows).compute_fingerprint()
    recalibration_record = {
        "parent_version": model.version,
        "method": method,
        "intercept": adjustment.intercept,
        "slope": slope,
        "n": len(rows),
        "data_fingerprint": fingerprint,
        "is_synthetic": site.is_synthetic,
    }
    adjusted_risks = to_risk(adjustment.predict_log_odds(log_odds[rows, None]))
    # The adjustment is valid for the population that it was fitted on, so this site's eligibility is stored.
    eligibility = get_portable_settings(site.settings)["eligibility"]
    definition = {
        "parent_version": model.version,
        "data_fingerprint": fingerprint,
        "episode_ids": dataset.episode_ids[rows].tolist(),
        "eligibility": eligibility,
    }
    descriptions = {name: site.settings.get(name) for name in DESCRIPTION_SETTINGS}
    metadata = model.metadata | {
        "model_version": compute_model_version(definition, adjusted_risks, threshold),
        "study": get_portable_settings(model.metadata["study"]) | descriptions | {"eligibility": eligibility},
        "recalibrations": [*model.metadata["recalibrations"], recalibration_record],
        "sources": [*model.metadata["sources"], compute_source_digests(site.candidates)],
    }
    recalibrated_model = replace(
        model,
        metadata=metadata,
        ensemble=replace(
            model.ensemble, combiner=replace(combiner, calibration=calibration), threshold=threshold
        ),
        reference=replace(
            model.reference, risks=compute_distribution(adjusted_risks, dataset.matrix.person_ids[rows])
        ),
    )
    return Recalibration(
        recalibrated_model,
        [replace(fold, split="recalibration") for fold in folds],
        risks[rows],
        thresholds[rows],
    )


def fit_adjustment(method: str, log_odds: Floats, labels: Integers) -> LinearPredictor:
    if method == "intercept_and_slope":
        return fit_calibration(log_odds, labels)
    from scipy.optimize import brentq

    # The maximum-likelihood intercept makes the risks sum to the event count. `low` and `high` bracket it.
    low, high = to_log_odds(labels.mean()) - np.array([log_odds.max() + 1, log_odds.min() - 1])
    return LinearPredictor(
        np.ones(1), brentq(lambda shift: to_risk(log_odds + shift).sum() - labels.sum(), low, high)
    )
