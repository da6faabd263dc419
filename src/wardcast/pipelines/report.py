"""Writes each study's reports."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
from duckdb import DuckDBPyConnection

from wardcast.config import OutputSettings
from wardcast.disclosure import INTERNAL
from wardcast.metrics.tables import Relation, Row, StudyMetadata
from wardcast.pipelines.evaluate import collect_study_rows
from wardcast.reporting.html import write_report
from wardcast.reporting.results import Results


def write_reports(session: DuckDBPyConnection, report_tables: Relation, settings: OutputSettings) -> pa.Table:
    """Write each study's reports, and return their paths.

    `report_tables` has the `name` and `relation` of each table that a report may read.
    """
    tables = {name: session.sql(f"from {relation}") for name, relation in report_tables.fetchall()}
    directory = Path(settings.report_path)

    def write_study(study: StudyMetadata) -> Iterator[Row]:
        paths = {"path": write_report(Results(study, tables), directory)}
        if settings.internal_report:
            paths["internal_path"] = write_report(
                Results(study, tables, INTERNAL), directory / "internal", 0o600
            )
        yield paths

    return collect_study_rows(tables["studies"], {"path": str, "internal_path": str}, write_study)
