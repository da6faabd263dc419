"""`wardcast score` gives the current patients the risks that a whole build gives them."""

import json
import os
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

from harness import ROOT, Project
from omop import DEATH_AT_24H, Hospital
from sql_builds import build_sql

pytestmark = pytest.mark.usefixtures("single_worker")

STORED_MODEL = next((ROOT / "tests/python/stored_models/format_1").rglob("model.json")).parent
LAST_HOUR = 5000


def run_scoring(project, settings, *arguments):
    settings_path = project.directory / "site.yml"
    settings_path.write_text(json.dumps(settings))
    command = [Path(sys.executable).with_name("wardcast"), "score", settings_path, *arguments]
    environment = os.environ | project.get_environment()
    return subprocess.run(command, cwd=project.directory, env=environment, capture_output=True, text=True)


def test_only_open_stays_and_recent_predictions_are_scored(tmp_path):
    hospital, person_ids = Hospital(), {}
    for name, stays in {
        "old": [(0, 200)],
        "long_open_stay": [(LAST_HOUR - 500, None)],
        "recently_discharged": [(LAST_HOUR - 100, LAST_HOUR)],
        "returning": [(300, 500), (LAST_HOUR - 70, None)],
    }.items():
        person_id = person_ids[name] = hospital.add_person()
        for start, end in stays:
            hospital.add_visit_detail(person_id, hospital.add_visit(person_id, start, end), start, end)
            # The second value corrects the first.
            for heart_rate, delay in [(150, 1), (60 + 3 * person_id, 2)]:
                hospital.add_measurement(person_id, "heart_rate", heart_rate, start + 1, start + delay)
    source = hospital.write_csv(tmp_path / "omop")
    studies = {"stored": {"use_model": str(STORED_MODEL)}}
    selector = "+wardcast_scores,resource_type:model resource_type:seed"
    project = build_sql(tmp_path / "project", source, selector, studies=studies)
    database_bytes = project.database.read_bytes()

    settings = {"omop_path": str(source), "score_log": "log.duckdb", "studies": studies | DEATH_AT_24H}
    result = run_scoring(project, settings)
    assert result.returncode == 0, result.stdout[-4000:]
    assert "stored: scored 3 episodes" in result.stdout
    # The source has only heart rates, and fewer patients than a report may describe.
    assert "Alarm: The model reads variables that no episode here has" in result.stdout
    assert project.database.read_bytes() == database_bytes
    with duckdb.connect(project.directory / "log.duckdb") as log:
        logged = log.sql("select person_id, episode_id, risk from score_log order by 1").fetchall()
    assert [row[0] for row in logged] == list(person_ids.values())[1:]
    expected_risks = dict(project.fetch_rows("select episode_id, risk from scores"))
    assert len(expected_risks) == 5
    assert len({risk for *_, risk in logged}) == 3
    assert [risk for *_, risk in logged] == pytest.approx(
        [expected_risks[row[1]] for row in logged], abs=1e-9
    )

    assert "stored: scored 2 episodes" in run_scoring(project, settings, "--days", "0").stdout


def test_settings_without_a_stored_model_raise_error(tmp_path):
    result = run_scoring(Project(tmp_path), {"studies": DEATH_AT_24H})
    assert result.returncode != 0
    assert "no study has use_model" in result.stdout
