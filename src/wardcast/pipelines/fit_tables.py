"""The typed tables that training writes. SQL reads them through `ref_fit_table`."""

import pyarrow as pa
from duckdb import DuckDBPyConnection

from wardcast.pipelines.study_tables import RUN_COLUMNS, ColumnTypes, StudyTables

TEXT, INTEGER, DOUBLE, BOOLEAN = pa.string(), pa.int32(), pa.float64(), pa.bool_()
SCHEMAS: dict[str, ColumnTypes] = {
    "runs": RUN_COLUMNS,
    "fits": {
        "reason": TEXT, "model_version": TEXT, "data_fingerprint": TEXT, "seed": INTEGER, "threshold": DOUBLE,
        "n": INTEGER, "events": INTEGER, "feature_count": INTEGER,
        "people": INTEGER, "event_people": INTEGER, "non_event_people": INTEGER,
    },
    "models": {"model": TEXT, "role": TEXT, "learner": TEXT, "feature_set": TEXT, "weight": DOUBLE},
    "splits": {"split": TEXT, "fold": INTEGER, "cut_at": pa.timestamp("us"), "site": TEXT, "reason": TEXT},
    "memberships": {"split": TEXT, "fold": INTEGER, "role": TEXT, "episode_id": TEXT},
    "predictions": {
        "model": TEXT, "split": TEXT, "fold": INTEGER, "episode_id": TEXT,
        "risk": DOUBLE, "score": DOUBLE, "threshold": DOUBLE,
    },
    "scores": {"episode_id": TEXT, "risk": DOUBLE, "is_training_row": BOOLEAN, "reason": TEXT},
    "choices": {"split": TEXT, "fold": INTEGER, "step": TEXT, "subject": TEXT, "choice": TEXT},
    "importances": {
        "variable": TEXT, "importance": DOUBLE, "ci_low": DOUBLE, "ci_high": DOUBLE, "n": INTEGER,
    },
    "drivers": {"episode_id": TEXT, "rank": INTEGER, "variable": TEXT, "contribution": DOUBLE},
    "embeddings": {"view": TEXT, "episode_id": TEXT, "x": DOUBLE, "y": DOUBLE},
    "stored_models": {
        "role": TEXT, "model_version": TEXT, "path": TEXT, "reason": TEXT, "threshold": DOUBLE,
        "n": INTEGER, "cv_auroc": DOUBLE, "learnt_from_synthetic": BOOLEAN,
        "parent_version": TEXT, "intercept": DOUBLE, "slope": DOUBLE,
    },
    "reference_bins": {
        "variable": TEXT, "aggregate": TEXT, "bin_from": DOUBLE, "bin_before": DOUBLE, "n": INTEGER,
        "missing_share": DOUBLE, "mean": DOUBLE, "sd": DOUBLE,
    },
}  # fmt: skip


def open_fit_tables(connection: DuckDBPyConnection, database: str, schema: str) -> StudyTables:
    return StudyTables(connection, database, schema, "fit", SCHEMAS)
