"""The reports, export and analysts' copy of a hospital with repeat episodes, many sites and special characters in names."""

import csv
import re
import shutil
import stat
from pathlib import Path

import duckdb
import numpy as np
import pytest

from harness import Project
from omop import Hospital
from reports import get_section_text, read_report
from sql_builds import try_build
from wardcast.cli import main
from wardcast.reporting.export import escape_formula

FORMULA_SITE = '=HYPERLINK("x")'
STUDY = {
    "window_after_hours": 24,
    "outcome": "hospital_death",
    "variables": ["heart_rate", "site"],
    "learners": ["logistic_regression"],
    "second_level": ["logistic"],
    "folds": 3,
    "baselines": [],
    "shortcut_checks": False,
    "explanations": False,
    "bootstrap_resamples": 100,
    "validation": ["site"],
}
AUDIT_SELECTOR = "+path:models/quality,resource_type:model"


def write_hospital(directory):
    """Site 1 has 150 people, site 2 has 120, site 3 has 10 with 24 stays each, and sites 4 to 15 have one each."""
    hospital, generator, scores = Hospital(), np.random.default_rng(0), []
    for site, (name, person_count) in enumerate(
        [(FORMULA_SITE, 150), ("North", 120), ("Renal", 10)] + [(None, 1)] * 12, 1
    ):
        hospital.add_row(
            "care_site",
            care_site_id=site,
            care_site_name=name or f"Outpost {site}",
            location_id=1 + (site > 1),
        )
        for index in range(person_count):
            person_id = hospital.add_person()
            for stay in range(24 if site == 3 else 1):
                start = index + 200 * (stay if site == 3 else index % 24)
                heart_rate = round(generator.normal(90, 12), 1)
                visit_id = hospital.add_visit(person_id, start, start + 100)
                hospital.add_visit_detail(person_id, visit_id, start, start + 100, care_site_id=site)
                hospital.add_measurement(person_id, "heart_rate", heart_rate, start + 1)
                scores.append(f"{visit_id},{round(150 - heart_rate)},{heart_rate / 200 if index else -1}\n")
            if index < 3 if site == 3 else heart_rate + generator.normal(0, 10) > 96:
                hospital.add_death(person_id, start + 100)
    hospital.write_csv(directory / "omop")
    (directory / "scores.csv").write_text("visit_occurrence_id,reserve,risk\n" + "".join(scores))


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    directory = tmp_path_factory.mktemp("source")
    write_hospital(directory)
    scores = {"reserve": {"path": str(directory / "scores.csv"), "column": "reserve"}}
    studies = {
        "-s": STUDY | {"scores": scores},
        "by_location": STUDY | {"site_groups": "location_id"},
        "by_list": STUDY | {"site_groups": {"West": ["North", "Renal"]}},
        # This study excludes only the people of the outposts from 5 on.
        "nearly_all": STUDY | {"validation": [], "eligibility": {"care_sites": [1, 2, 3, "Outpost 4"]}},
    }
    return {"omop_path": str(directory / "omop"), "internal_report": True, "studies": studies}


@pytest.fixture(scope="module")
def built_project(tmp_path_factory, settings):
    project = Project(tmp_path_factory.mktemp("built"))
    output = project.run_dbt("build", settings=settings, env={"WARDCAST_WORKERS": "1"}).stdout
    (project.directory / "output.txt").write_text(output)
    return project


@pytest.fixture
def project_copy(built_project, tmp_path):
    return Project(shutil.copytree(built_project.directory, tmp_path / "copy"))


def run_models(project, select, settings):
    return try_build(project, settings["omop_path"], select, "run", **settings)


def test_build_ends_with_each_auroc_alarm_and_report_path(built_project):
    summary = (built_project.directory / "output.txt").read_text().rpartition("wardcast_int_published")[2]
    query = "select study, value from metrics where (model, split, metric) = ('ensemble', 'cv', 'auroc')"
    aurocs = built_project.fetch_rows(query)
    assert len(aurocs) == 4
    for study, auroc in aurocs:
        assert f"{study}: AUROC {auroc:.2f} (95% CI" in summary
    for (path,) in built_project.fetch_rows("select path from reports"):
        assert f"Report: {path}" in summary
    alarms = built_project.fetch_rows("select message from warnings where severity = 'alarm'")
    assert sorted(re.findall("Alarm: (.*)", summary)) == sorted(message for (message,) in alarms)


def test_features_view_of_analysts_copy_survives_publishing_again(project_copy, settings):
    path = project_copy.directory / "wardcast_results.duckdb"
    with duckdb.connect(path) as connection:
        connection.execute("create view user_view as from features")
    assert run_models(project_copy, "wardcast_int_published", settings) == ""
    expected = project_copy.fetch_rows("from features order by all")
    assert len(expected) > 10_000
    with duckdb.connect() as connection:
        connection.execute(f"attach '{path}' as other_name")
        assert connection.sql("from other_name.user_view order by all").fetchall() == expected


def test_group_of_10_people_with_240_episodes_is_pooled_and_not_checked(built_project):
    where = "where study = '-s' and split = 'cv' and level = 'Renal'"
    assert built_project.fetch_rows(f"select distinct n, people, event_people from fairness {where}") == [
        (240, 10, 3)
    ]
    assert built_project.fetch_rows(f"select distinct status from fairness_checks {where}") == [
        ("not_applicable",)
    ]
    html = read_report(built_project, "-s")
    assert "Renal" not in html and "Outpost" not in html
    assert "13 small groups (pooled)" in get_section_text(html, "fairness")
    assert "522 episodes" in get_section_text(html, "summary") and "292 people" in get_section_text(
        html, "summary"
    )
    assert built_project.fetch_rows(
        "select remaining, remaining_people from attrition where study = '-s' order by step desc limit 1"
    ) == [(522, 292)]


def test_internal_report_is_labelled_private_and_unsuppressed(built_project):
    path = built_project.directory / "reports/internal/-s.internal.html"
    assert built_project.fetch_value("select internal_path from reports where study = '-s'") == str(
        path.resolve()
    )
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    html = path.read_text(encoding="utf-8")
    assert "<title>INTERNAL" in html and 'class="internal"' in html and 'class="hidden"' not in html
    assert "Renal 240 10 people 3 " in get_section_text(html, "fairness")
    assert 'class="internal"' not in read_report(built_project, "-s")


def test_reversed_score_is_ranked_as_supplied_and_compared_after_recalibration(built_project):
    aurocs = dict(
        built_project.fetch_rows(
            "select model, value from metrics where (study, split, metric) = ('-s', 'cv', 'auroc')"
        )
    )
    assert aurocs["reserve"] < 0.3 and aurocs["reserve_recalibrated"] > 0.7
    assert (
        built_project.fetch_value("select strongest_baseline from evidence_statements where study = '-s'")
        == "reserve_recalibrated"
    )
    assert built_project.fetch_rows("select subject from warnings where kind = 'score_reversed'") == [
        ("reserve",)
    ]


def test_sites_are_grouped_by_location_or_by_list(built_project):
    query = "select distinct site from splits where split = 'site' and study = ? order by 1"
    assert built_project.fetch_rows(query, "by_location") == [("location 1",), ("location 2",)]
    assert built_project.fetch_rows(query, "by_list") == [("12 sites",), (FORMULA_SITE,), ("West",)]
    # Grouping changes the evaluation, and not the model.
    assert (
        built_project.fetch_value(
            "select count(distinct model_version) from fits where study != 'nearly_all'"
        )
        == 1
    )


@pytest.mark.parametrize(
    ("study", "select", "expected_message"),
    [
        ({"site_groups": {"West": ["Nroth"]}}, "wardcast_int_site_groups", '"Nroth", which is neither'),
        (
            {"site_groups": {"West": ["North"], "East": [2]}},
            "wardcast_int_site_groups",
            "in more than one group",
        ),
        ({"scores": {"x": {"column": "risk"}}}, "+wardcast_int_score_types", "scores.x looks like a risk"),
        (
            {"scores": {"x": {"column": "reserve", "kind": "risk"}}},
            "+wardcast_int_score_types",
            "some values are outside 0 to 1",
        ),
    ],
)
def test_ambiguous_scores_and_site_groups_raise_errors(
    study, select, expected_message, project_copy, settings
):
    path = settings["studies"]["-s"]["scores"]["reserve"]["path"]
    scores = {name: score | {"path": path} for name, score in study.get("scores", {}).items()}
    changed_settings = settings | {"studies": {"s": STUDY | study | {"scores": scores}}}
    assert expected_message in run_models(project_copy, select, changed_settings)


def test_report_omits_care_site_names_from_settings(built_project):
    assert "Outpost" not in read_report(built_project, "nearly_all") and "Renal" not in read_report(
        built_project, "by_list"
    )


def test_quartiles_use_one_episode_per_person(built_project):
    first_values = built_project.fetch_frame(
        """select person_id, arg_min(value, episode_id) as value from features join episodes using (study, episode_id)
        where study = '-s' and aggregate = 'first' group by all"""
    )["value"]
    [row] = built_project.fetch_rows(
        "select n, people, q1, q3 from baseline_table where (study, characteristic, outcome) = ('-s', 'heart_rate', 'all')"
    )
    assert row == pytest.approx((522, 292, *first_values.quantile([0.25, 0.75])))


def test_export_rejects_studies_that_differ_by_few_people(built_project, tmp_path):
    command = ["export", str(tmp_path / "out"), "--database", str(built_project.database)]
    with pytest.raises(SystemExit, match="subtracting the counts of study nearly_all"):
        main(command)
    with pytest.raises(SystemExit, match="there is no study nope"):
        main([*command, "--study", "nope"])
    main([*command, "--study", "by_list", "--study", "by_location"])
    assert len((tmp_path / "out/studies.csv").read_text(encoding="utf-8").splitlines()) == 3


def test_export_escapes_formulas_and_omits_small_groups(built_project, tmp_path):
    main(["export", str(tmp_path / "out"), "--database", str(built_project.database), "--study=-s"])
    with open(tmp_path / "out/groups.csv", newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert ("'-s", f"'{FORMULA_SITE}") in {(row["study"], row["level"]) for row in rows}
    assert "Renal" not in "".join(path.read_text(encoding="utf-8") for path in (tmp_path / "out").iterdir())


@pytest.mark.parametrize(
    ("value", "expected"),
    [("+1", "'+1"), ("@a", "'@a"), (" \t=a", "' \t'=a"), ("a;=b", "a;'=b"), ("18-44", "18-44"), (-0.5, -0.5)],
)
def test_formula_characters_are_escaped_only_where_a_cell_could_start(value, expected):
    assert escape_formula(value) == expected


@pytest.mark.parametrize("change", ["nothing", "study", "data"])
def test_audit_run_blocks_outputs_only_if_their_inputs_changed(change, project_copy, settings, tmp_path):
    if change == "study":
        settings = settings | {"studies": settings["studies"] | {"-s": STUDY | {"window_after_hours": 12}}}
    measurements = Path(settings["omop_path"]) / "measurement.csv"
    original = measurements.read_text()
    outputs = [project_copy.directory / "reports/-s.html", project_copy.directory / "wardcast_results.duckdb"]
    original_contents = [path.read_bytes() for path in outputs]
    try:
        if change == "data":
            measurements.write_text(re.sub(r"\.\d,8483", ".0,8483", original))
        assert run_models(project_copy, AUDIT_SELECTOR, settings) == ""
    finally:
        measurements.write_text(original)

    errors = [
        run_models(project_copy, f"wardcast_{name}", settings)
        for name in ("reports", "int_published", "int_score_log")
    ]
    if change == "nothing":
        assert errors == [""] * 3 and outputs[0].read_bytes() == original_contents[0]
        return
    assert all("would mix the results of different builds" in error for error in errors)
    assert [path.read_bytes() for path in outputs] == original_contents
    with pytest.raises(SystemExit, match="mixes the results of different builds"):
        main(["export", str(tmp_path / "out"), "--database", str(project_copy.database)])


def test_results_of_an_unfinished_fit_are_not_read(project_copy, settings):
    """A fit that crashes has committed its first studies, while dbt keeps the previous fit_results."""
    with duckdb.connect(project_copy.database) as connection:
        connection.execute(
            "update main_internal.wardcast_fit__runs set input_fingerprint = 'new' where study = '-s'"
        )
        # Otherwise the build would keep this table, which has the rows of the last finished fit.
        connection.execute("drop table predictions")
    assert "the last fit did not finish" in run_models(project_copy, "wardcast_predictions", settings)
