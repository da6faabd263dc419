"""The outputs of `dbt build` with no arguments, on the demo hospital."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pyarrow as pa
import pytest

from harness import Project
from reports import read_report
from wardcast.cli import main
from wardcast.pipelines.score_log import append_scores
from wardcast.reporting.html import SYNTHETIC_BANNER

READ_EVERY_TABLE = """
import sys, duckdb
assert duckdb.__version__.startswith("1."), duckdb.__version__
for path in sys.argv[1:]:
    connection = duckdb.connect(path, read_only=True)
    for (name,) in connection.sql("show tables").fetchall():
        print(name, connection.sql(f"select count(*), max(columns(*)) from {name}").fetchone()[0])
"""


def test_export_includes_trained_studies_and_requires_empty_directory(demo, tmp_path):
    def run_export(database):
        main(["export", str(tmp_path / "out"), "--database", str(database)])

    with pytest.raises(SystemExit, match="Run dbt build first"):
        run_export(tmp_path / "none.duckdb")
    duckdb.connect(tmp_path / "other.duckdb").close()
    with pytest.raises(SystemExit, match="not the result of a whole dbt build"):
        run_export(tmp_path / "other.duckdb")
    run_export(demo.directory / "wardcast_results.duckdb")
    with open(tmp_path / "out/studies.csv", encoding="utf-8") as file:
        exported = [(row["study"], row["split"]) for row in csv.DictReader(file)]
    assert exported == demo.fetch_rows("select study, 'cv' from studies order by 1")
    with pytest.raises(SystemExit, match="not an empty directory"):
        run_export(demo.directory / "wardcast_results.duckdb")


def test_demo_reports_four_design_analyses_in_one_report(demo):
    assert demo.fetch_rows("select distinct study from design_metrics") == [("mortality_48h",)]
    assert demo.fetch_value("select count(distinct analysis) from design_metrics") == 4
    assert demo.fetch_rows("from design_metrics where metric = 'auroc' and ci_low is null") == []
    reports = {path.stem: path.read_text() for path in (demo.directory / "reports").iterdir()}
    [section] = re.findall('<section id="design">(.*?)</section>', "".join(reports.values()), re.DOTALL)
    assert (section.count('class="heat"'), section.count("<figure>"), section.count('class="track"')) == (
        2,
        2,
        4,
    )
    assert "needs fresh validation" in section
    for (value,) in demo.fetch_rows(
        "select value from design_metrics where metric = 'auroc' and analysis = 'window'"
    ):
        assert f"<b>{value:.3f}</b>" in section


def test_every_default_study_has_enough_events_and_unlabelled_episodes(demo):
    studies = demo.fetch_frame("""
        select count(*) as included, sum(label) as events, count_if(label is null) as unlabelled
        from episodes where exclusion is null group by study
    """)
    assert len(studies) == 3
    assert studies.included.min() > 1400
    assert studies.events.min() > 75
    assert studies.unlabelled.min() >= 5


def test_every_result_table_is_published_and_described(demo):
    with duckdb.connect(demo.directory / "wardcast_results.duckdb", read_only=True) as published:
        columns = "select table_name, column_name from duckdb_columns() where schema_name = 'main' and not internal order by all"
        assert published.sql(columns).fetchall() == demo.fetch_rows(columns)

    nodes = json.loads((demo.directory / "target/manifest.json").read_text())["nodes"].values()
    models = [node for node in nodes if node["resource_type"] == "model"]
    assert [model["name"] for model in models if not model["description"]] == []
    described = {
        (model["alias"], name)
        for model in models
        for name, column in model["columns"].items()
        if column["description"]
    }
    assert [
        column
        for column in demo.fetch_rows(columns)
        if column not in described and column[0] != "features_wide"
    ] == []


def test_published_database_and_score_log_open_in_duckdb_1(demo, tmp_path):
    install_arguments = [
        "pip",
        "install",
        "--quiet",
        "--python",
        sys.executable,
        "--target",
        tmp_path / "lib",
        "duckdb==1.4.5",
    ]
    subprocess.run([Path(sys.executable).with_name("uv"), *install_arguments], check=True)
    log_path = tmp_path / "log.duckdb"
    append_scores(
        pa.table({name: [1] for name in ("study", "episode_id", "model_version", "predict_at", "risk")}),
        log_path,
    )
    command = [sys.executable, "-c", READ_EVERY_TABLE, demo.directory / "wardcast_results.duckdb", log_path]
    result = subprocess.run(
        command, env=os.environ | {"PYTHONPATH": str(tmp_path / "lib")}, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    lines = result.stdout.splitlines()
    assert f"features {demo.fetch_value('select count(*) from features')}" in lines and "score_log 1" in lines


def test_demo_ends_without_a_warning_or_an_alarm(demo):
    output = (demo.directory / "output.txt").read_text()
    assert "WARN=0 ERROR=0" in output and "Alarm:" not in output
    assert output.count("on synthetic data") == 3
    assert "unit_test" in output


def test_ensemble_is_not_clearly_worse_than_any_baseline(demo):
    query = "select distinct verdict from comparisons where role = 'baseline' and metric = 'auroc' order by 1"
    assert demo.fetch_rows(query) == [("ensemble_better",), ("unclear",)]


def test_internal_report_is_off_by_default(demo):
    assert demo.fetch_rows("select distinct internal_path from reports") == [(None,)]
    assert not (demo.directory / "reports/internal").exists()


def test_demo_does_not_overwrite_real_report(demo, tmp_path):
    shutil.copy(demo.database, tmp_path)
    real_html = read_report(demo, "mortality_48h").replace(SYNTHETIC_BANNER.decode(), "<p>")
    real_report = tmp_path / "reports/mortality_48h.html"
    real_report.parent.mkdir()
    real_report.write_text(real_html, encoding="utf-8")
    previous_demo_report = shutil.copy(
        demo.directory / "reports/icu_stay_over_7_days.html", real_report.parent
    )
    project = Project(tmp_path)
    assert "so it is kept" in project.run_dbt("run", "--select", "wardcast_reports").stdout
    assert real_report.read_text(encoding="utf-8") == real_html
    paths = dict(project.fetch_rows("select study, path from reports"))
    assert paths["mortality_48h"] == str((tmp_path / "reports/synthetic/mortality_48h.html").resolve())
    assert paths["icu_stay_over_7_days"] == previous_demo_report
