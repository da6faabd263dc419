"""Design analyses through dbt: grid points use the SQL models of their study, and do not change its rows."""

import numpy as np
import pytest

from harness import Project
from omop import Hospital
from sql_builds import AUDIT_SELECTOR, build_sql, try_build

SELECTOR = f"{AUDIT_SELECTOR} +wardcast_episode_anchors +wardcast_design_summary"
STUDY = {
    "window_after_hours": 24,
    "outcome": {"stay_over_days": 4},
    "eligibility": {"min_age": 18},
    "drop_variables": ["potassium"],
    "holdout": {"share": 0.2, "unlock": True},
    "bootstrap_resamples": 100,
}
FAST_SETTINGS = {"learner": "logistic_regression", "folds": 3}
GRID = FAST_SETTINGS | {"window": {"before_hours": [0, 6], "after_hours": [24, 48, 96]}}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """Lactate determines the outcome. It is measured at 20 hours, and available at 30."""
    hospital, generator = Hospital(), np.random.default_rng(0)
    for index in range(240):
        end = [36, 72, 200][index % 3]
        person_id = hospital.add_patient(
            end, 30, person_columns={"year_of_birth": 2015 if index < 12 else 1950}
        )
        hospital.add_measurement(person_id, "heart_rate", generator.normal(80, 10))
        hospital.add_measurement(person_id, "creatinine", generator.uniform(1, 2), hours=-3)
        hospital.add_measurement(person_id, "potassium", 3 + end / 100)
        hospital.add_measurement(
            person_id, "lactate", end / 20 + generator.random(), hours=20, available_hours=30
        )
    hospital.add_patient(400)
    return hospital.write_csv(tmp_path_factory.mktemp("design") / "omop")


@pytest.fixture(scope="module")
def grid_project(source, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WARDCAST_WORKERS", "1")
        return build_sql(
            tmp_path_factory.mktemp("grid"), source, SELECTOR, studies={"it's": STUDY | {"design": GRID}}
        )


def fetch_auroc_column(project, setting, column="value"):
    return project.fetch_value(
        f"select {column} from design_metrics where metric = 'auroc' and setting = ?", setting
    )


def test_grid_changes_no_episode_feature_or_audit_table_and_no_design_writes_no_cache(
    grid_project, source, tmp_path
):
    plain_project = build_sql(tmp_path, source, SELECTOR, studies={"it's": STUDY})
    tables = plain_project.list_tables("main")
    assert {"episodes", "episode_anchors", "features", "ledger", "attrition", "saps2"} < set(tables)
    for table in tables:
        query = f"from {table} order by all"
        assert plain_project.fetch_rows(query) == (
            [] if table.startswith("design_") else grid_project.fetch_rows(query)
        ), table
    assert not (plain_project.directory / "design_cache").exists()


def test_grid_point_has_features_and_label_counts_of_study_with_its_window(grid_project, source, tmp_path):
    window_project = build_sql(
        tmp_path, source, studies={"s": STUDY | {"window_before_hours": 6, "window_after_hours": 48}}
    )
    grid_point = grid_project.fetch_value(
        "select source from main_internal.wardcast_int_design_windows where window_before_hours = 6 and window_after_hours = 48"
    )
    query = """select * exclude (study, is_grid_point) from main_internal.wardcast_int_episode_aggregates
        where study = ? and not is_untimed order by all"""
    expected = window_project.fetch_rows(query, "s")
    assert grid_project.fetch_rows(query, grid_point) == expected
    assert {"creatinine", "lactate"} < {row[2] for row in expected}
    [counts] = window_project.fetch_rows("select count(label), sum(label) from episodes where not is_holdout")
    assert tuple(fetch_auroc_column(grid_project, "6 h before, 48 h after, at_risk", "[n, events]")) == counts


def test_result_is_predictive_only_in_windows_where_it_is_available(grid_project):
    assert fetch_auroc_column(grid_project, "0 h before, 24 h after, common", "ci_low") < 0.5
    assert fetch_auroc_column(grid_project, "0 h before, 48 h after, common") > 0.99


def test_later_windows_have_fewer_episodes_and_exclude_holdout(grid_project):
    [(training_count, holdout_count)] = grid_project.fetch_rows(
        "select count(label) filter (not is_holdout), count(label) filter (is_holdout) from episodes"
    )
    early_count, late_count, common_count = (
        fetch_auroc_column(grid_project, f"0 h before, {setting}", "n")
        for setting in ("24 h after, at_risk", "48 h after, at_risk", "24 h after, common")
    )
    assert holdout_count > 20 and training_count == early_count > late_count == common_count


def test_window_that_reveals_outcome_has_reason_and_no_episodes(grid_project):
    assert grid_project.fetch_rows(
        "select distinct value, reason from design_metrics where window_after_hours = 96"
    ) == [(None, "the window reveals the outcome")]
    assert (
        grid_project.fetch_value(
            "select max(window_after_hours) from main_internal.wardcast_int_study_settings"
        )
        == 48
    )
    query = "select max(date_diff('hour', anchor_at, predict_at)) from main_internal.wardcast_int_episodes"
    assert grid_project.fetch_value(query) == 48


@pytest.mark.parametrize(
    ("design", "expected_message"),
    [
        (
            {"window": {"before_hours": list(range(5)), "after_hours": list(range(13))}},
            "65 grid points. The limit is 64",
        ),
        ({"window": {"after_hours": [24, 24.0]}}, "design.window.after_hours has an item twice"),
        ({"window": {}}, "design.window needs before_hours, after_hours or both"),
    ],
)
def test_invalid_window_design_raises_error_before_staging(design, expected_message, source, tmp_path):
    project = Project(tmp_path)
    assert expected_message in try_build(
        project, source, "+path:models/staging", studies={"s": STUDY | {"design": design}}
    )
    assert project.list_tables("main_staging") == []


def test_outcome_model_with_after_hours_grid_raises_error(source, tmp_path):
    study = STUDY | {"outcome": {"model": "mine"}, "design": GRID}
    error = try_build(Project(tmp_path), source, "wardcast_int_study_settings", studies={"s": study})
    assert "design.window.after_hours does not go with an outcome model" in error
