"""Runs the SQL that converts the challenge's files to OMOP tables."""

from collections.abc import Iterable
from pathlib import Path

import duckdb
import pyarrow as pa

from wardcast.datasets.physionet2012.sources import SourceFile
from wardcast.exceptions import ValidationError

PACKAGE_DIRECTORY = Path(__file__).parent
ATTRIBUTION = (PACKAGE_DIRECTORY / "credit.txt").read_text(encoding="utf-8").strip()
OMOP_TABLES = (
    "person",
    "care_site",
    "visit_occurrence",
    "visit_detail",
    "death",
    "measurement",
    "procedure_occurrence",
)


def convert_files(files: Iterable[SourceFile], directory: Path) -> str:
    """Write the OMOP tables to the new `directory`, and return a summary of every row's disposition."""
    directory.mkdir()
    with duckdb.connect(config={"temp_directory": str(directory.parent / "spill")}) as connection:
        connection.execute("set enable_progress_bar = false")
        connection.register("files", pa.Table.from_pylist([file._asdict() for file in files]))
        connection.execute(
            "create table parameters as from read_csv(?)", [str(PACKAGE_DIRECTORY / "parameters.csv")]
        )
        run_script(connection, "read.sql")
        if errors := connection.sql("from validation_error").fetchall():
            raise ValidationError(errors[0][0])
        run_script(connection, "omop.sql")

        for table in OMOP_TABLES:
            connection.table(table).write_parquet(str(directory / f"{table}.parquet"), compression="zstd")
        for table in ("severity_scores", "import_ledger"):
            connection.table(table).write_csv(str(directory / f"{table}.csv"), header=True)
        (directory / "README.txt").write_text(ATTRIBUTION + "\n", encoding="utf-8")
        return format_summary(connection)


def run_script(connection: duckdb.DuckDBPyConnection, name: str) -> None:
    connection.execute((PACKAGE_DIRECTORY / name).read_text(encoding="utf-8"))


def format_summary(connection: duckdb.DuckDBPyConnection) -> str:
    [(stay_count, ended_count, death_count)] = connection.sql(
        "select count(*), count(ended_at), count_if(ends_in_death) from stays"
    ).fetchall()
    ledger_lines = [
        f"{row_count:>10,}  {source}: {disposition}"
        for source, disposition, row_count, _ in connection.table("import_ledger").fetchall()
    ]
    return "\n".join(
        [
            f"{stay_count:,} stays. {ended_count:,} have ended, {death_count:,} of them in death.",
            *ledger_lines,
        ]
    )
