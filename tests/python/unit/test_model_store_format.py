"""The field map between fitted classes and the model store's files."""

import json
from dataclasses import fields

import numpy as np
import pytest

from cohorts import AGGREGATES, make_cohort, make_column
from harness import ROOT
from wardcast.ml.learners.base import fit_pruned_path
from wardcast.ml.learners.registry import LEARNERS
from wardcast.ml.matrix import Column
from wardcast.model_store.format import STORED_TYPES
from wardcast.model_store.repository import load_model
from wardcast.model_store.serialization import decode, encode

FORMAT_1 = ROOT / "tests/python/stored_models/format_1"


def test_field_map_covers_every_attribute_and_has_unique_kinds():
    assert len({stored_type.kind for stored_type in STORED_TYPES}) == len(STORED_TYPES)
    for stored_type in STORED_TYPES:
        assert list(stored_type.attributes.values()) == [
            field.name for field in fields(stored_type.python_type)
        ]


def test_reencoded_format_1_model_has_the_stored_keys():
    def list_keys(structure):
        keys = set()
        json.loads(structure, object_hook=lambda item: keys.add((item.get("kind"), *item)))
        return keys

    model = load_model(FORMAT_1)
    structure, _ = encode([model.ensemble, model.baselines, model.reference])
    assert list_keys(json.dumps(structure)) == list_keys((FORMAT_1 / "structure.json").read_text())


def test_column_flags_round_trip_for_any_aggregate_name():
    columns = [make_column("pulse", aggregate, "vital") for aggregate in AGGREGATES["aggregate"]]
    columns += [
        Column("pulse", "spikes", "vital", is_zero_when_absent=True),
        Column("pulse", "mean_count", "vital"),
    ]
    assert list(decode(*encode(columns))) == columns


@pytest.mark.parametrize("name", LEARNERS)
def test_learner_fits_and_predictions_round_trip(name):
    matrix, spec = make_cohort(), LEARNERS[name]
    values = matrix.values if spec.accepts_missing else np.nan_to_num(matrix.values)
    for learner in (spec.narrow_learner, spec.make_wide_learner(len(matrix))):
        path = fit_pruned_path(learner, values, matrix.labels, matrix.person_ids, seed=1)
        assert len(path) == len(learner.candidates)
        log_odds = path[-1].predict_log_odds(values)
        assert np.corrcoef(log_odds, matrix.labels)[0, 1] > 0.3
        structure, arrays = encode(path[-1])
        assert np.array_equal(
            decode(json.loads(json.dumps(structure)), arrays).predict_log_odds(values), log_odds
        )
