"""Fitting as dbt runs it: the result tables and their warnings."""

import pytest

from harness import Project
from wardcast.config import StudySettings, parse_study_settings

DEATH = {"window_after_hours": 24, "outcome": "hospital_death"}
STUDIES = {
    "it's validated": DEATH
    | {
        "folds": 3,
        "learners": ["logistic_regression", {"name": "bayes", "class": "sklearn.naive_bayes.GaussianNB"}],
        "second_level": "logistic",
        "baselines": ["prevalence", "saps2"],
        "validation": ["temporal", "site"],
        "temporal_cut": "2023-09-01",
        "holdout": {"share": 0.2, "unlock": True},
        "threshold": {"sensitivity": 0.8},
        "explanations": False,
    },
    "nobody": DEATH | {"eligibility": {"min_age": 140}},
}


@pytest.fixture(scope="module")
def build_result(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("fitting"))
    arguments = ["--select", "+path:models/training"]
    settings = {"studies": STUDIES, "demo": {"people": 900}}
    result = project.run_dbt("build", *arguments, "--indirect-selection", "cautious", settings=settings)
    return project, result.stdout


def test_study_without_episodes_is_unfitted_with_warning(build_result):
    project, output = build_result
    assert project.fetch_rows("select study, is_fitted, reason from fits order by 1") == [
        ("it's validated", True, None),
        ("nobody", False, "no eligible episodes"),
    ]
    assert "WARN 1 wardcast_every_study_is_fitted" in output
    assert "nobody: not fitted (no eligible episodes)" in output


def test_split_membership_follows_rule_of_each_split(build_result):
    project, _ = build_result
    assert project.fetch_rows("select split, count(*) from splits where is_done group by all order by 1") == [
        ("cv", 3),
        ("holdout", 1),
        ("site", 3),
        ("temporal", 1),
    ]
    rows = project.fetch_frame(
        "select split, role, cut_at, fold, episodes.* from split_membership"
        " join splits using (study, split, fold) join episodes using (study, episode_id)"
    )
    is_test = rows["role"] == "test"
    assert rows["is_holdout"].equals((rows["split"] == "holdout") & is_test)
    by_site = rows.query("split == 'site'")
    assert set(by_site.groupby(["fold", "site"])["role"].nunique()) == {1}
    assert list(by_site.query("role == 'test'").groupby("site")["fold"].nunique()) == [1] * 4
    temporal = rows.query("split == 'temporal'")
    assert str(temporal["cut_at"].iloc[0]) == "2023-09-01 00:00:00"
    assert temporal.query("role == 'train'").eval("label_known_at <= cut_at").all()
    assert temporal.query("role == 'test'").eval("predict_at > cut_at").all()
    assert project.fetch_value("select left_out_n from splits where split = 'temporal'") > 0


def test_predictions_cover_test_episodes_and_scores_cover_included_episodes(build_result):
    project, _ = build_result
    keys = "study, split, fold, episode_id"
    for model in ["ensemble", "bayes_all", "saps2"]:
        assert project.fetch_rows(
            f"select {keys} from predictions where model = ? order by all", model
        ) == project.fetch_rows(f"select {keys} from split_membership where role = 'test' order by all")
    assert project.fetch_rows(
        "select episode_id, is_training_row from scores order by 1"
    ) == project.fetch_rows(
        "select episode_id, label is not null and not is_holdout from episodes where exclusion is null order by 1"
    )
    assert project.fetch_rows("select distinct model from predictions order by 1") == project.fetch_rows(
        "select model from models order by 1"
    )
    sensitivity = project.fetch_value(
        "select avg((risk >= threshold)::int) from predictions join episodes using (study, episode_id)"
        " where model = 'ensemble' and split = 'cv' and label = 1"
    )
    assert sensitivity == pytest.approx(0.8, abs=0.12)


def test_default_settings_in_dbt_equal_library_defaults(build_result):
    settings_json = build_result[0].fetch_value("select settings from studies where study = 'nobody'")
    assert parse_study_settings(settings_json) == StudySettings()
