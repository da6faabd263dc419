"""Computes the bootstrap estimates of each study whose held-out predictions have changed."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import pyarrow as pa
from duckdb import DuckDBPyConnection

from wardcast.logging import log_info
from wardcast.metrics import calibration_curves, decisions, fairness, performance
from wardcast.metrics.tables import (
    ARROW_TYPES,
    Columns,
    EvaluationData,
    Relation,
    Row,
    StudyMetadata,
    make_typed_table,
    read_studies,
)
from wardcast.parallel.local_executor import LocalExecutor, get_worker_count
from wardcast.parallel.pool import Pool
from wardcast.pipelines.evaluate import load_evaluations
from wardcast.pipelines.study_tables import RUN_COLUMNS, Batch, StudyTables, make_batch
from wardcast.software import get_library_versions, read_source_code

EVIDENCE_CODE = (
    "disclosure.py",
    "metrics/*.py",
    "ml/arrays.py",
    "pipelines/evaluate.py",
    "pipelines/evidence.py",
)
# The study settings that the code in EVIDENCE_CODE reads.
EVIDENCE_SETTINGS = ("bootstrap_resamples", "seed", "dates_shifted")
RISK_MODELS = "is_risk and role in ('ensemble', 'baseline', 'recalibrated')"


@dataclass(frozen=True)
class EvidenceTable:
    columns: Columns
    build_rows: Callable[[EvaluationData], Iterable[Row]]
    # A SQL condition on the held-out predictions that selects the table's models.
    model_condition: str = "true"


# In descending order of cost, so that no long job runs alone at the end.
TABLES = {
    "estimates": EvidenceTable(performance.COLUMNS, performance.build_rows),
    "group_estimates": EvidenceTable(fairness.COLUMNS, fairness.build_rows, "role = 'ensemble'"),
    "fold_metrics": EvidenceTable(performance.FOLD_COLUMNS, performance.build_fold_rows),
    "decisions": EvidenceTable(decisions.COLUMNS, decisions.build_rows, RISK_MODELS),
    "calibration": EvidenceTable(calibration_curves.COLUMNS, calibration_curves.build_rows, RISK_MODELS),
}
SCHEMAS = {"runs": RUN_COLUMNS} | {
    name: {column: ARROW_TYPES[kind] for column, kind in {"split": str, **table.columns}.items()}
    for name, table in TABLES.items()
}


@dataclass(frozen=True)
class EvidenceRelations:
    session: DuckDBPyConnection
    studies: Relation
    held_out: Relation
    episodes: Relation


def update_evidence(
    relations: EvidenceRelations, database: str, schema: str, is_full_refresh: bool
) -> pa.Table:
    """Write the evidence tables in `database`.`schema`. Return each study's input fingerprint."""
    # Only the ensemble is evaluated by group, so only its rows carry the attributes.
    attributes = relations.episodes.select(
        f"study, episode_id, 'ensemble' as role, {', '.join(fairness.ATTRIBUTES)}"
    )
    predictions = relations.held_out.join(attributes, "study, episode_id, role", how="left")
    pool = Pool(LocalExecutor(get_worker_count()), log_info)
    studies = read_studies(relations.studies)
    with relations.session.cursor() as connection:
        tables = StudyTables(connection, database, schema, "evidence", SCHEMAS)
        tables.create_tables()
        for study in studies:
            study_rows = study.filter_rows(predictions)
            fingerprint = _compute_input_fingerprint(study, study_rows)
            if is_full_refresh or not tables.has_results(study.name, fingerprint):
                batches = _compute_batches(study, study_rows, pool.with_prefix(f"{study.name}, evidence"))
                tables.replace_study(
                    study.name, [*batches, make_batch("runs", input_fingerprint=fingerprint)]
                )
        tables.delete_other_studies([study.name for study in studies])
        return tables.read_table("runs").order("study").to_arrow_table()


def _compute_input_fingerprint(study: StudyMetadata, rows: Relation) -> str:
    inputs = [
        rows.aggregate("sum(hash(*columns(*)))").fetchall(),
        [study.settings[name] for name in EVIDENCE_SETTINGS],
        read_source_code(EVIDENCE_CODE),
        get_library_versions(),
    ]
    return hashlib.sha256(repr(inputs).encode()).hexdigest()


def _compute_batches(study: StudyMetadata, rows: Relation, pool: Pool) -> Iterator[Batch]:
    # A builder that reads any other setting fails, instead of escaping the fingerprint.
    study = replace(study, settings={name: study.settings[name] for name in EVIDENCE_SETTINGS})
    evaluations, jobs = load_evaluations(study, rows), []
    for name, table in TABLES.items() if evaluations else ():
        models = {
            model for (model,) in rows.filter(table.model_condition).select("model").distinct().fetchall()
        }
        for split, evaluation in evaluations.items():
            frames = {model: frame for model, frame in evaluation.frames_by_model.items() if model in models}
            jobs.append(partial(_build_batch, name, split, replace(evaluation, frames_by_model=frames)))
    return pool.stream(jobs)


def _build_batch(table_name: str, split: str, evaluation: EvaluationData) -> Batch:
    table = TABLES[table_name]
    rows = make_typed_table(list(table.build_rows(evaluation)), table.columns)
    return make_batch(
        table_name, split=split, **{name: rows[name].combine_chunks() for name in table.columns}
    )
