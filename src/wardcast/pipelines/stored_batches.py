"""Converts a stored model, and its scores, to batches of the fit tables."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from wardcast.ml.arrays import Floats, Mask
from wardcast.ml.dataset import TrainingDataset
from wardcast.ml.ensemble_specs import ENSEMBLE
from wardcast.model_store.model import TRAINING_FACTS, Model
from wardcast.model_store.reference import Reference
from wardcast.pipelines.study_tables import Batch, make_batch


def make_score_batch(
    dataset: TrainingDataset, reference: Reference, risks: Floats, is_training_row: Mask
) -> Batch:
    reasons = reference.get_out_of_distribution_reasons(dataset.matrix)
    return make_batch(
        "scores", episode_id=dataset.episode_ids, risk=risks, is_training_row=is_training_row, reason=reasons
    )


def make_stored_model_batch(model: Model, role: str, directory: Path, reason: str | None = None) -> Batch:
    training, recalibrations = model.metadata["training"], model.metadata["recalibrations"]
    return make_batch(
        "stored_models",
        role=role,
        model_version=model.version,
        path=str(directory),
        reason=reason,
        n=training["n"],
        cv_auroc=training["cv_auroc"],
        learnt_from_synthetic=any(step["is_synthetic"] for step in (training, *recalibrations)),
        threshold=model.ensemble.threshold,
        **{
            name: step[name]
            for step in recalibrations[-1:]
            for name in ("parent_version", "intercept", "slope")
        },
    )


def make_metadata_batches(model: Model) -> Iterator[Batch]:
    """Yield the rows of `fits`, `models` and `choices` that the stored metadata can supply."""
    second_level = model.metadata["second_level"]
    yield make_batch(
        "fits",
        **{name: model.metadata["training"].get(name) for name in TRAINING_FACTS},
        model_version=model.version,
        threshold=model.ensemble.threshold,
        feature_count=len(model.reference.inputs),
    )
    yield make_batch("models", model=ENSEMBLE, role="ensemble", learner=second_level[0])
    for estimator in model.metadata["members"]:
        columns = {name: estimator[name] for name in ("model", "learner", "feature_set", "weight")}
        yield make_batch("models", **columns, role="member")
    yield make_batch(
        "choices",
        split="final",
        fold=1,
        step="second_level",
        subject=ENSEMBLE,
        choice=": ".join(second_level),
    )


def make_reference_batches(reference: Reference) -> Iterator[Batch]:
    """Yield one row for each bin of each training distribution."""
    names = [(column.variable, column.aggregate) for column in reference.monitored_columns] + [
        ("risk", "score")
    ]
    for (variable, aggregate), distribution in zip(
        names, [*reference.distributions, reference.risks], strict=True
    ):
        if distribution:
            yield make_batch(
                "reference_bins",
                variable=variable,
                aggregate=aggregate,
                bin_from=np.append(-np.inf, distribution.edges),
                bin_before=np.append(distribution.edges, np.inf),
                n=distribution.counts.astype(np.int32),
                missing_share=distribution.missing_fraction,
                mean=distribution.mean,
                sd=distribution.sd,
            )
