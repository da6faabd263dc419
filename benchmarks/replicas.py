"""Writes large OMOP sources by replicating the Parquet tables of PhysioNet 2012."""

from pathlib import Path

import duckdb

# This exceeds every id of the original, so the ids of two replicas never collide.
ID_OFFSET = 10_000_000
# Later than every timestamp of the original.
CURRENT_ADMISSION_AT = "2020-01-01 08:07"


def _format_id_replacements(table_path: Path, replica_index: str) -> list[str]:
    id_columns = {"person_id", "visit_occurrence_id", f"{table_path.stem}_id"}
    columns = duckdb.read_parquet(str(table_path)).columns
    return [f"{name} + {replica_index} * {ID_OFFSET} as {name}" for name in columns if name in id_columns]


def _select_replicas(table_path: Path, replica_count: int) -> str:
    if table_path.stem == "care_site":
        return f"from '{table_path}'"
    return " union all ".join(
        f"select * replace ({', '.join(_format_id_replacements(table_path, str(index)))}) from '{table_path}'"
        for index in range(replica_count)
    )


def _select_current_rows(table_path: Path, person_count: int) -> str:
    """Select `person_count` people as new patients, whose stays started together and have not ended."""
    replacements = _format_id_replacements(table_path, "-1")
    for name in duckdb.read_parquet(str(table_path)).columns:
        if "_end_" in name or name == "discharged_to_concept_id":
            replacements.append(f"null as {name}")
        elif name.endswith(("_date", "_datetime")) and name != "birth_datetime":
            shifted = f"{name.removesuffix('time')}time + shift"
            replacements.append(
                f"cast({shifted} as {'date' if name.endswith('_date') else 'timestamp'}) as {name}"
            )
    return f"""
        select * exclude (shift) replace ({", ".join(replacements)}) from '{table_path}'
        join (
            select person_id, timestamp '{CURRENT_ADMISSION_AT}' - visit_start_datetime as shift
            from '{table_path.with_stem("visit_occurrence")}' order by person_id limit {person_count}
        ) using (person_id)"""


def write_replicas(
    original: Path, directory: Path, replica_count: int, current_count: int = 0, extension: str = "parquet"
) -> Path:
    """Write `replica_count` replicas of `original` and `current_count` current patients, unless they exist."""
    if directory.exists():
        return directory
    temporary_directory = directory.with_suffix(".partial")
    temporary_directory.mkdir(parents=True, exist_ok=True)
    for table_path in original.glob("*.parquet"):
        query = _select_replicas(table_path, replica_count)
        if current_count and table_path.stem in ("visit_occurrence", "visit_detail"):
            # The original's stays of unknown length would count as current.
            query = (
                f"from ({query}) where {table_path.stem.removesuffix('_occurrence')}_end_datetime is not null"
            )
        if current_count and table_path.stem not in ("care_site", "death"):
            query += f" union all {_select_current_rows(table_path, current_count)}"
        output_path = temporary_directory / f"{table_path.stem}.{extension}"
        duckdb.execute(f"set enable_progress_bar = false; copy ({query}) to '{output_path}'")
    return temporary_directory.rename(directory)
