"""The importer on the real PhysioNet 2012 files."""

import duckdb
import pytest

from harness import get_real_data_path
from wardcast.cli import main

ENDS_AT_SURVIVAL = "written with its end from Survival, which is less than Length_of_stay"


END_COLUMN_PREFIXES = {"visit_occurrence": "visit_end", "visit_detail": "visit_detail_end", "death": "death"}


@pytest.fixture
def output_directory(tmp_path):
    return tmp_path / "o'mop" / "tables"


def run_import(output_directory, *arguments):
    main(["import", "physionet2012", str(output_directory), *map(str, arguments)])


def read_ledger(output_directory):
    counts = duckdb.read_csv(str(output_directory / "import_ledger.csv")).select(
        "disposition, row_count, first_at"
    )
    return {disposition: (count, first_at) for disposition, count, first_at in counts.fetchall()}


def apply_survival_days(table, prefix, reference):
    """Return `table` with `{prefix}_date` and `{prefix}_datetime` of each hospital death set from Survival.

    The tables in the directory `reference` end every stay at Length_of_stay.
    """
    outcomes = duckdb.read_csv(str(reference / "raw/Outcomes-*.txt")).filter('"In-hospital_death" = 1')
    visits = duckdb.read_parquet(str(reference / "omop/visit_occurrence.parquet"))
    deaths = visits.join(outcomes, "person_id = RecordID").select(
        "person_id, visit_start_datetime + to_hours(greatest(24 * Survival, 49)) as died_at"
    )
    joined = table.join(deaths, "person_id", how="left").select(
        f"""* replace (
            coalesce(cast(died_at as date), {prefix}_date) as {prefix}_date,
            coalesce(died_at, {prefix}_datetime) as {prefix}_datetime
        )"""
    )
    return joined.select(*table.columns)


def test_imported_tables_equal_reference_tables(output_directory, capsys):
    reference = get_real_data_path("icu2012")
    run_import(output_directory, "--source", reference / "raw")
    assert "8,000 stays. 7,886 have ended, 1,122 of them in death." in capsys.readouterr().out
    assert read_ledger(output_directory)[ENDS_AT_SURVIVAL][0] == 1094
    tables = [*(reference / "omop").glob("*.parquet"), reference / "severity_scores.csv"]
    assert len(tables) == 8
    for table in tables:
        read_table = duckdb.read_csv if table.suffix == ".csv" else duckdb.read_parquet
        actual, expected = read_table(str(output_directory / table.name)), read_table(str(table))
        if prefix := END_COLUMN_PREFIXES.get(table.stem):
            expected = apply_survival_days(expected, prefix, reference)
        assert actual.columns == expected.columns
        assert len(actual) == len(expected), table.name
        assert not len(expected.except_(actual)), table.name
