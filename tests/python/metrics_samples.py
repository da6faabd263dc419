"""Synthetic predictions, and a helper that runs a row builder on them in the same way as a dbt model."""

import json

import duckdb
import numpy as np
import pandas as pd
from scipy.special import expit

from wardcast.metrics.predictions import Predictions
from wardcast.pipelines.evaluate import collect_study_rows, load_evaluations

DEFAULT_SETTINGS = {"bootstrap_resamples": 200, "seed": 1, "dates_shifted": False}
DEFAULT_ATTRIBUTES = dict.fromkeys(["sex", "age_band", "race", "ethnicity", "site", "year"], "unknown")


def simulate_risks(n=600, seed=0, digits=None):
    """Return `n` labels and their calibrated risks. Rounding the risks to `digits` creates ties."""
    rng = np.random.default_rng(seed)
    risks = expit(rng.normal(-1.8, 1.5, n))
    labels = rng.random(n) < risks
    return labels, risks if digits is None else risks.round(digits).clip(0.01, 0.99)


def make_predictions(labels, risks, person_indexes=None):
    labels, risks = np.asarray(labels, dtype=bool), np.asarray(risks, dtype=float)
    person_indexes = np.arange(len(labels)) if person_indexes is None else person_indexes
    return Predictions(risks, labels, risks >= 0.3, person_indexes, person_indexes.max() + 1)


def make_held_out_frame(labels, risks, **columns):
    indexes = np.arange(len(labels))
    return pd.DataFrame(
        {"study": "s", "model": "ensemble", "split": "cv", "fold": indexes % 3 + 1}
        | {"episode_id": [f"e{index:05}" for index in indexes], "person_id": indexes + 9223298823261397046}
        | {"label": np.asarray(labels, dtype=int), "risk": risks, "is_flagged": np.asarray(risks) >= 0.3}
        | {"is_risk": True}
        | DEFAULT_ATTRIBUTES
        | columns
    )


def make_studies_relation(connection, **settings):
    row = {"study": ["s"], "settings": [json.dumps(DEFAULT_SETTINGS | settings)], "is_synthetic": [True]}
    return connection.from_df(pd.DataFrame(row))


def build_evaluation_table(frame, columns, build_rows, **settings):
    with duckdb.connect(config={"threads": 1}) as connection:

        def build_study_rows(study):
            evaluations = load_evaluations(study, study.filter_rows(connection.from_df(frame)))
            for split, evaluation in evaluations.items():
                yield from (row | {"split": split} for row in build_rows(evaluation))

        studies = make_studies_relation(connection, **settings)
        return collect_study_rows(studies, {"split": str, **columns}, build_study_rows).to_pandas()
