"""A model fitted on PhysioNet 2012 is validated on the MIMIC-IV demo, in an installed project."""

import csv
import json
import shutil

import pytest

from harness import Project, get_real_data_path


@pytest.fixture(scope="module")
def mimic_project(icu2012, installed, tmp_path_factory):
    """A second project, on an installed copy, that has only one model directory of the first."""
    directory = tmp_path_factory.mktemp("external") / "second"
    installed.run_program("wardcast", "init", directory, cwd=directory.parent)
    path = icu2012.fetch_value("select path from stored_models where study = 'extended_48h'")
    shutil.copytree(icu2012.directory / path, directory / "received")
    study = {
        "use_model": "received",
        "recalibrate": "intercept",
        "dates_shifted": True,
        "bootstrap_resamples": 200,
    }
    settings = {"omop_path": str(get_real_data_path("mimic_demo/omop")), "studies": {"from_icu2012": study}}
    arguments = ["--vars", json.dumps(settings)]
    installed.run_program("dbt", "build", *arguments, cwd=directory, WARDCAST_WORKERS="1")
    installed.run_program("wardcast", "export", "shared", cwd=directory)
    return Project(directory)


def test_icu2012_model_is_validated_on_mimic(mimic_project, icu2012):
    version = icu2012.fetch_value("select model_version from fits where study = 'extended_48h'")
    included_count = mimic_project.fetch_value("select count(*) from episodes where exclusion is null")
    assert mimic_project.fetch_rows("select model_version, count(*) from scores group by all") == [
        (version, included_count)
    ]
    for table in ["metrics", "fold_metrics", "comparisons", "curves", "calibration", "decisions", "fairness"]:
        assert mimic_project.fetch_rows(f"select distinct split from {table}") == [("external",)]
    [(ci_low, episode_count)] = mimic_project.fetch_rows(
        "select ci_low, n from metrics where model = 'ensemble' and metric = 'auroc'"
    )
    assert ci_low > 0.5 and episode_count == included_count > 100
    report = (mimic_project.directory / "reports/from_icu2012.html").read_text(encoding="utf-8")
    assert 'id="transfer"' in report and "External validation" in report and "received" not in report


def test_export_has_no_ids_and_no_small_counts(mimic_project):
    files = {}
    for path in (mimic_project.directory / "shared").iterdir():
        with open(path, encoding="utf-8") as file:
            files[path.stem] = list(csv.DictReader(file))
    rows = [row for file_rows in files.values() for row in file_rows]
    ids = mimic_project.fetch_rows(
        "select unnest([episode_id, person_id::text, visit_occurrence_id::text]) from episodes"
    )
    assert not any(identifier in str(rows) for (identifier,) in ids)

    counts = [row[name] for row in rows for name in ("n", "events", "removed") if name in row]
    counts += [row["value"] for row in files["metrics"] if row["metric"] in ("tp", "fn", "fp", "tn")]
    assert "hidden" in counts
    assert not [count for count in counts if count != "hidden" and 0 < float(count) <= 10]
    assert mimic_project.fetch_value("select count(*) from fairness where events between 1 and 10") > 0

    [exported_row] = [
        row for row in files["metrics"] if (row["model"], row["metric"]) == ("ensemble", "auroc")
    ]
    auroc = mimic_project.fetch_value(
        "select value from metrics where model = 'ensemble' and metric = 'auroc'"
    )
    assert float(exported_row["value"]) == round(auroc, 4)
