"""Calls a row builder for each study, and loads a study's held-out predictions."""

from collections.abc import Callable, Iterable

import pandas as pd
import pyarrow as pa

from wardcast.metrics.tables import (
    Columns,
    EvaluationData,
    Relation,
    Row,
    StudyMetadata,
    make_typed_table,
    read_studies,
)


def collect_study_rows(
    studies: Relation, columns: Columns, build_rows: Callable[[StudyMetadata], Iterable[Row]]
) -> pa.Table:
    rows = [
        row | {"study": study.name, "is_synthetic": study.is_synthetic}
        for study in read_studies(studies)
        for row in build_rows(study)
    ]
    return make_typed_table(rows, {"study": str, **columns, "is_synthetic": bool})


def load_evaluations(study: StudyMetadata, predictions: Relation) -> dict[str, EvaluationData]:
    """Return the held-out `predictions` of `study`, keyed by split."""
    evaluations = {}
    for split, frames in _load_frames_by_split(predictions).items():
        person_count = 1 + max(int(frame["person"].max()) for frame in frames.values())
        evaluations[split] = EvaluationData(study, frames, study.make_bootstrap(person_count))
    return evaluations


def _load_frames_by_split(rows: Relation) -> dict[str, dict[str, pd.DataFrame]]:
    """Return `rows` as data frames, keyed by split and then by model.

    There is a row for each episode and model, so identifiers are encoded as integers in SQL before loading.
    """
    episodes = (
        rows.select("split, episode_id, person_id")
        .distinct()
        .select("""
        split, episode_id,
        cast(row_number() over (partition by split order by episode_id) - 1 as integer) as episode,
        cast(dense_rank() over (partition by split order by person_id) - 1 as integer) as person
    """)
    )
    samples = (
        rows.select("split, model")
        .distinct()
        .select("split, model, cast(row_number() over (order by split, model) - 1 as integer) as sample")
    )
    sample_keys = samples.order("sample").select("split, model").fetchall()
    indexed = (
        rows.set_alias("held_out")
        .join(episodes.set_alias("indexed"), "split, episode_id")
        .join(samples.set_alias("samples"), "split, model")
    )
    excluded_columns = {"study", "split", "model", "role", "episode_id", "person_id"}
    frame = indexed.select(*(name for name in indexed.columns if name not in excluded_columns)).df()
    frames_by_split: dict[str, dict[str, pd.DataFrame]] = {}
    for (split, model), (_, group) in zip(sample_keys, frame.groupby("sample"), strict=True):
        frames_by_split[split] = frames_by_split.get(split, {}) | {
            model: group.sort_values("episode", ignore_index=True)
        }
    return frames_by_split
