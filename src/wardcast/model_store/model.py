"""The portable model: everything that is stored and can be copied to another site."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from wardcast.disclosure import MIN_PEOPLE, has_enough_people
from wardcast.ml.arrays import Integers
from wardcast.ml.dataset import TrainingDataset
from wardcast.ml.matrix import Matrix
from wardcast.ml.stack import Stack
from wardcast.ml.training import StudyFit
from wardcast.model_store.reference import Reference, build_reference, compute_distribution
from wardcast.model_store.source_digests import compute_source_digests
from wardcast.model_store.versioning import compute_model_version
from wardcast.software import get_library_versions

type ModelMetadata = dict[str, Any]

# These settings name site-specific files and care sites, so they are not stored.
SITE_SPECIFIC_SETTINGS = ("scores", "agreement", "site_groups")
TRAINING_FACTS = ("data_fingerprint", "seed", "n", "events", "people", "event_people", "non_event_people")
# Free text that affects no result.
DESCRIPTION_SETTINGS = ("intended_use", "action")
# These define the prediction task, and the threshold rule that a recalibration applies.
DEFINING_SETTINGS = (
    "anchor", "outcome", "eligibility", "window_before_hours", "window_after_hours",
    "architecture", "threshold",
)  # fmt: skip


@dataclass(frozen=True, eq=False)
class Model:
    # The content of model.json, which users and the SQL models read.
    metadata: ModelMetadata
    ensemble: Stack
    baselines: dict[str, Stack]
    reference: Reference

    @property
    def version(self) -> str:
        return str(self.metadata["model_version"])


@dataclass(frozen=True, eq=False)
class Site:
    """The inputs of the model store for one study, other than its TrainingDataset."""

    model_store: str
    is_synthetic: bool
    settings: dict[str, Any]
    dictionary: dict[str, Any]
    # episode_id, person_id and anchor_at of every episode, including excluded episodes.
    candidates: pd.DataFrame


def check_storable(matrix: Matrix, rows: Integers) -> str | None:
    """Return the reason that parameters fitted on `rows` must not be stored, if there is one."""
    if has_enough_people(*matrix.count_people_by_class(rows)):
        return None
    return f"fewer than {MIN_PEOPLE} people have the rarer outcome, so its parameters would describe them"


def get_portable_settings(settings: dict[str, Any]) -> dict[str, Any]:
    portable = {name: value for name, value in settings.items() if name not in SITE_SPECIFIC_SETTINGS}
    return portable | {"eligibility": settings["eligibility"] | {"care_sites": []}}


def _get_definition(dataset: TrainingDataset, site: Site, data_fingerprint: str) -> dict[str, Any]:
    """Return the inputs of the model version, other than the fitted model's outputs."""
    settings = get_portable_settings(site.settings)
    entries = {
        name: entry | {"changes": entry["changes"] | {"meaning": None}}
        for name, entry in site.dictionary.get("entries", {}).items()
    }
    return {
        "settings": {name: settings.get(name) for name in DEFINING_SETTINGS},
        "dictionary": site.dictionary | {"entries": entries},
        "data_fingerprint": data_fingerprint,
        "episode_ids": dataset.episode_ids[dataset.training_rows].tolist(),
        "is_synthetic": site.is_synthetic,
    }


def build_model(dataset: TrainingDataset, site: Site, fit: StudyFit, summary: dict[str, Any]) -> Model:
    # Imported lazily, because a build that fits nothing would spend seconds loading scikit-learn.
    from sklearn.metrics import roc_auc_score

    final_tuning = fit.ensemble[0].tuning
    cv_fits = [fold_fit for fold_fit in fit.ensemble if fold_fit.fold.split == "cv"]
    risks = np.concatenate([fold_fit.risks for fold_fit in cv_fits])
    rows = np.concatenate([fold_fit.fold.test for fold_fit in cv_fits])
    labels = dataset.matrix.labels[rows]
    training_summary = {name: summary[name] for name in TRAINING_FACTS}
    training = dataset.matrix.take(dataset.training_rows)
    reference = build_reference(
        training, fit.stack, compute_distribution(risks, dataset.matrix.person_ids[rows])
    )
    definition = _get_definition(dataset, site, summary["data_fingerprint"])
    metadata = {
        "model_version": compute_model_version(
            definition, fit.risks[dataset.training_rows], fit.stack.threshold
        ),
        "study": get_portable_settings(site.settings),
        "dictionary": site.dictionary,
        "training": training_summary
        | {"cv_auroc": round(roc_auc_score(labels, risks), 4), "is_synthetic": site.is_synthetic},
        "second_level": final_tuning.final_estimator,
        "members": [
            {
                "model": base_estimator.name,
                "learner": base_estimator.learner_name,
                "feature_set": base_estimator.feature_set,
                "place": index,
                "weight": float(final_tuning.combiner.ablation_importance[index]),
                "threshold": final_tuning.base_thresholds[index],
            }
            for index, base_estimator in enumerate(fit.ensemble_spec.base_estimators)
            if final_tuning.combiner.ablation_importance[index]
        ],
        "recalibrations": [],
        "sources": [compute_source_digests(site.candidates)],
        "software": get_library_versions(),
    }
    baselines = {name: fits[0].stack for name, fits in fit.baselines.items() if fits[0].stack}
    return Model(metadata, fit.stack, baselines, reference)
