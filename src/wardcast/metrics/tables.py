"""The input types of the metric builders, and the conversion of their rows to a typed Arrow table."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from math import isfinite
from typing import Any

import duckdb
import pandas as pd
import pyarrow as pa

from wardcast.metrics.bootstrap import Bootstrap
from wardcast.metrics.predictions import Predictions

Relation = duckdb.DuckDBPyRelation
type Row = dict[str, Any]
type Columns = Mapping[str, type]

ESTIMATE_COLUMNS: Columns = {
    "value": float,
    "ci_low": float,
    "ci_high": float,
    "n": int,
    "events": int,
    "people": int,
    "event_people": int,
    "non_event_people": int,
    "reason": str,
}
# For tables whose metrics include the cells of a confusion matrix.
METRIC_ESTIMATE_COLUMNS: Columns = {**ESTIMATE_COLUMNS, "cell_people": int}
ARROW_TYPES = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}


@dataclass(frozen=True)
class StudyMetadata:
    name: str
    settings: dict[str, Any]
    is_synthetic: bool

    def make_bootstrap(self, person_count: int) -> Bootstrap:
        return Bootstrap(person_count, self.settings["bootstrap_resamples"], self.settings["seed"])

    def filter_rows(self, relation: Relation) -> Relation:
        return relation.filter(duckdb.ColumnExpression("study") == duckdb.ConstantExpression(self.name))


@dataclass(frozen=True)
class EvaluationData:
    """The held-out rows of one study and split. `episode` and `person` are zero-based indexes."""

    study: StudyMetadata
    frames_by_model: dict[str, pd.DataFrame]
    bootstrap: Bootstrap

    def make_predictions(self, frame: pd.DataFrame) -> Predictions:
        return Predictions(
            frame["risk"].to_numpy(dtype=float),
            frame["label"].to_numpy(dtype=bool),
            frame["is_flagged"].to_numpy(dtype=bool),
            frame["person"].to_numpy(),
            self.bootstrap.person_count,
            bool(frame["is_risk"].all()),
        )


def read_studies(studies: Relation) -> list[StudyMetadata]:
    rows = studies.select("study, settings, is_synthetic").order("study").fetchall()
    return [StudyMetadata(name, json.loads(settings), is_synthetic) for name, settings, is_synthetic in rows]


def make_typed_table(rows: list[Row], columns: Columns) -> pa.Table:
    """Return `rows` with the types in `columns`, even if `rows` is empty. Non-finite floats become null."""

    def cast_value(value: Any, column_type: type) -> Any:
        return None if value is None or (column_type is float and not isfinite(value)) else column_type(value)

    return pa.table(
        {
            name: pa.array([cast_value(row.get(name), column_type) for row in rows], ARROW_TYPES[column_type])
            for name, column_type in columns.items()
        }
    )
