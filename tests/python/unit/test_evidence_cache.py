"""The evidence of a study is computed again only if its predictions or its settings have changed."""

import json

import duckdb
import pandas as pd
import pytest

from metrics_samples import DEFAULT_ATTRIBUTES, DEFAULT_SETTINGS, make_held_out_frame, simulate_risks
from wardcast.pipelines import evidence

pytestmark = pytest.mark.usefixtures("single_worker")


def test_only_changed_studies_are_evaluated(monkeypatch):
    labels, risks = simulate_risks(n=120)
    frame = pd.concat(make_held_out_frame(labels, risks, study=name, role="ensemble") for name in "ab")
    settings = dict.fromkeys("ab", DEFAULT_SETTINGS)
    compute_batches, evaluated_studies = evidence._compute_batches, []

    def record_study(study, *arguments):
        evaluated_studies.append(study.name)
        return compute_batches(study, *arguments)

    monkeypatch.setattr(evidence, "_compute_batches", record_study)
    session = duckdb.connect()

    def update(is_full_refresh=False):
        studies = {"study": list(settings), "settings": list(map(json.dumps, settings.values()))}
        frames = [
            pd.DataFrame(studies).assign(is_synthetic=True),
            frame.drop(columns=list(DEFAULT_ATTRIBUTES)),
            frame[["study", "episode_id", *DEFAULT_ATTRIBUTES]],
        ]
        evaluated_studies.clear()
        relations = evidence.EvidenceRelations(session, *map(session.from_df, frames))
        evidence.update_evidence(relations, "memory", "main", is_full_refresh)
        return evaluated_studies

    def fetch_aurocs():
        query = "select study, value from wardcast_evidence__estimates where metric = 'auroc'"
        return dict(session.sql(query).fetchall())

    assert update() == ["a", "b"]
    original_aurocs = fetch_aurocs()
    assert update() == []
    frame = frame.assign(risk=frame["risk"].where(frame["study"] == "a", 1 - frame["risk"]))
    assert update() == ["b"]
    assert fetch_aurocs() == pytest.approx({"a": original_aurocs["a"], "b": 1 - original_aurocs["b"]})
    frame = frame.assign(sex=frame["sex"].where(frame["study"] == "b", "female"))
    assert update() == ["a"]
    settings["b"] = DEFAULT_SETTINGS | {"seed": 2}
    assert update() == ["b"]
    assert update(is_full_refresh=True) == ["a", "b"]
    del settings["a"]
    assert (update(), list(fetch_aurocs())) == ([], ["b"])
