"""The typed tables of training: each study is one transaction."""

import duckdb
import pytest

from cohorts import FAST_SETTINGS, make_cohort, make_study_tables, run_training
from wardcast.exceptions import ValidationError
from wardcast.pipelines import train
from wardcast.pipelines.fit_tables import open_fit_tables
from wardcast.pipelines.study_tables import make_batch

pytestmark = pytest.mark.usefixtures("single_worker")


@pytest.fixture
def tables():
    with duckdb.connect() as connection:
        fit_tables = open_fit_tables(connection, "memory", "main")
        fit_tables.create_tables()
        fit_tables.replace_study(
            "it's", [make_batch("runs", input_fingerprint="a"), make_batch("scores", risk=[0.1, 0.2])]
        )
        yield fit_tables


def test_crash_in_last_study_preserves_committed_studies(tmp_path, monkeypatch):
    studies = [
        make_study_tables(make_cohort(person_count=90), name, **FAST_SETTINGS) for name in ("first", "last")
    ]
    options = {"model_store": tmp_path, "database": tmp_path / "build.duckdb"}
    fit_study, fitted_studies = train.fit_study, []

    def crash_once(dataset, pool):
        fitted_studies.append(dataset.name)
        if fitted_studies == ["first", "last"]:
            raise MemoryError
        return fit_study(dataset, pool)

    monkeypatch.setattr(train, "fit_study", crash_once)
    with pytest.raises(MemoryError):
        run_training(*studies, **options)
    results = run_training(*studies, **options)
    assert fitted_studies == ["first", "last", "last"]
    assert results["scores"].groupby("study").size().to_dict() == {"first": 90, "last": 90}

    results = run_training(studies[1], **options)
    assert {study for frame in results.values() for study in frame["study"]} == {"last"}


@pytest.mark.parametrize("invalid_batch", [make_batch("scores", fold=1), make_batch("scores", risk=["high"])])
def test_invalid_batch_preserves_previous_rows(invalid_batch, tables):
    with pytest.raises((KeyError, ValueError)):
        tables.replace_study("it's", [make_batch("runs", input_fingerprint="b"), invalid_batch])
    assert tables.read_table("runs").fetchall() == [("it's", "a")]
    assert tables.read_table("scores", "it's").select("risk, reason").fetchall() == [(0.1, None), (0.2, None)]


@pytest.mark.parametrize(
    ("statement", "run_count"),
    [
        ("select 1", 1),
        ("drop table wardcast_fit__drivers", 0),
        ("alter table wardcast_fit__drivers drop rank", 0),
    ],
)
def test_missing_or_outdated_table_invalidates_the_cache(statement, run_count, tables):
    tables._connection.execute(statement)
    tables.create_tables()
    assert len(tables.read_table("runs")) == run_count
    assert "rank" in tables.read_table("drivers").columns


def test_aggregate_without_seed_row_raises_error():
    study = make_study_tables(make_cohort(person_count=90), **FAST_SETTINGS)
    study["features"]["prefix"] = study["features"]["prefix"].replace("last", "median")
    with pytest.raises(ValidationError, match="aggregate median has no row in the seed"):
        run_training(study)
