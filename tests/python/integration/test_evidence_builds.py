"""The evidence tables and reports of full builds."""

import json
import shutil
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk

from harness import Project
from reports import get_section_text, read_report

SPECIAL_NAME = "St Mary's <b>/48h"
FAST_STUDY = {
    "window_after_hours": 48,
    "outcome": "hospital_death",
    "learners": ["logistic_regression"],
    "second_level": ["logistic"],
    "baselines": ["prevalence"],
    "shortcut_checks": False,
    "explanations": False,
    "bootstrap_resamples": 200,
}
HELD_OUT_QUERY = """
    select * from predictions join episodes using (study, episode_id)
    where study = ? and model = ? and split = 'cv'
"""


@pytest.fixture(scope="module")
def reviews(demo, tmp_path_factory):
    """Synthetic ratings of 600 demo stays by two raters, in wide and long format. Faults change no stay."""
    directory = tmp_path_factory.mktemp("reviews")
    stays = demo.fetch_frame(
        "select visit_occurrence_id, label from episodes where study = 'mortality_48h' and label is not null order by 1"
    ).head(600)
    rating_errors = np.random.default_rng(0).random((2, 600)) < 0.15
    wide = stays.assign(Ada=stays["label"] ^ rating_errors[0], Ben=stays["label"] ^ rating_errors[1]).astype(
        int
    )
    wide.assign(Ben=wide["Ben"].map({0: "No", 1: "yes"})).to_csv(directory / "wide.csv", index=False)
    long = wide.melt("visit_occurrence_id", ["Ada", "Ben"], "rater", "rating").astype({"rating": float})
    unmatched_row = pd.DataFrame({"visit_occurrence_id": [-5], "rater": "Ada", "rating": 1.0})
    pd.concat([long, long.head(2), unmatched_row]).to_parquet(directory / "long.parquet")
    return directory, wide


@pytest.fixture(scope="module")
def faulty_settings(reviews):
    directory, _ = reviews
    agreement = {
        "wide": {"path": str(directory / "wide.csv"), "columns": ["Ada", "Ben"], "with_label": True},
        "long": {"path": str(directory / "long.parquet")},
        "as_numbers": {"path": str(directory / "long.parquet"), "scale": "continuous"},
        "definition": {"study": "coded"},
    }
    (directory / "unmatched.csv").write_text("visit_occurrence_id,points\n-5,1\n")
    scores = {
        "partial": {"path": str(directory / "wide.csv"), "column": "label"},
        "unmatched": {"path": str(directory / "unmatched.csv"), "column": "points"},
    }
    coded = {"outcome": {"death_within_days": 7}, "eligibility": {"coded_in_stay": ["sepsis"], "max_age": 50}}
    return {
        "demo": {"faults": ["biased_measurement", "practice_change"]},
        "report_path": "for the board's eyes",
        "studies": {
            SPECIAL_NAME: FAST_STUDY
            | {"validation": ["temporal"], "agreement": agreement, "action": "<i>Call</i>"},
            "coded": FAST_STUDY | coded | {"folds": 10},
            "sensitive": FAST_STUDY | {"threshold": {"sensitivity": 0.98}, "baselines": [], "folds": 3},
            "scored": FAST_STUDY | {"scores": scores, "folds": 3, "variables": ["heart_rate"]},
            "few": FAST_STUDY | {"eligibility": {"from": "2024-06-01", "before": "2024-06-04"}},
            "nobody": FAST_STUDY | {"eligibility": {"min_age": 140}},
        },
    }


@pytest.fixture(scope="module")
def faulty_project(shared_build, faulty_settings):
    return shared_build("faulty", settings=faulty_settings)


@pytest.fixture
def project_copy(faulty_project, tmp_path):
    shutil.copy(faulty_project.database, tmp_path)
    return Project(tmp_path)


def test_demo_without_faults_raises_no_alarm(demo):
    assert (
        demo.fetch_rows("select * from warnings where severity = 'alarm' or kind = 'unequal_sensitivity'")
        == []
    )
    assert demo.fetch_value("select count(*) from fairness_checks where status = 'passed'") > 60
    assert demo.fetch_value("select count(*) from warnings where kind = 'synthetic_data'") == 3


def test_injected_faults_raise_alarms_for_affected_groups_only(faulty_project):
    alarms = set(
        faulty_project.fetch_rows(
            "select kind, subject from warnings where study = ? and severity = 'alarm'", SPECIAL_NAME
        )
    )
    assert alarms >= {
        ("group_miscalibrated", "race black"),
        ("group_miscalibrated", "year 2024"),
        ("miscalibrated", "temporal observed_expected"),
        ("variable_vanishes", "lactate 2024"),
    }
    flagged_levels = faulty_project.fetch_rows(
        "select distinct level from fairness_checks where status = 'flagged' and difference > 0"
    )
    assert set(flagged_levels) == {("black",), ("2024",)}
    assert "For race “black”, the model understates risk" in get_section_text(
        read_report(faulty_project, SPECIAL_NAME), "summary"
    )
    assert (
        "no_study_raises_an_alarm__see_warnings"
        in (faulty_project.directory / "output.txt").read_text().split("Completed with")[1]
    )


@pytest.mark.parametrize("model", ["ensemble", "saps2", "mlp_all"])
def test_metrics_and_fold_summary_match_predictions(demo, model):
    rows = demo.fetch_frame(HELD_OUT_QUERY, "mortality_48h", model)
    where = "where study = 'mortality_48h' and model = ? and split = 'cv'"
    values = dict(demo.fetch_rows(f"select metric, value from metrics {where}", model))
    assert values["auroc"] == pytest.approx(sk.roc_auc_score(rows["label"], rows["risk"]))
    assert values["f1"] == pytest.approx(sk.f1_score(rows["label"], rows["risk"] >= rows["threshold"]))
    folds = pd.Series(
        [sk.roc_auc_score(fold_rows["label"], fold_rows["risk"]) for _, fold_rows in rows.groupby("fold")]
    )
    [summary] = demo.fetch_rows(
        f"select mean, standard_error from fold_summary {where} and metric = 'auroc'", model
    )
    assert summary == pytest.approx((folds.mean(), folds.sem()))


def test_every_model_has_metrics_and_comparison(demo):
    assert demo.fetch_rows("select study, model from models except select study, model from metrics") == []
    assert demo.fetch_rows(
        "select distinct model from models anti join comparisons using (study, model)"
    ) == [("ensemble",)]
    query = "select distinct verdict from comparisons where study = 'mortality_48h' and model = 'prevalence'"
    assert demo.fetch_rows(f"{query} and metric in ('auroc', 'brier')") == [("ensemble_better",)]


def test_curves_match_scikit_learn(demo):
    rows = demo.fetch_frame(HELD_OUT_QUERY, "mortality_48h", "saps2")
    curve = demo.fetch_frame(
        "from curves where study = 'mortality_48h' and model = 'saps2' order by threshold desc"
    )
    roc = np.array(sk.roc_curve(rows["label"], rows["risk"], drop_intermediate=False))[:, 1:]
    assert pytest.approx(roc) == curve[["false_positive_rate", "sensitivity", "threshold"]].to_numpy().T
    assert curve["ppv"].to_numpy() == pytest.approx(
        sk.precision_recall_curve(rows["label"], rows["risk"])[0][-2::-1]
    )
    point = curve.iloc[len(curve) // 2]
    flags = rows["risk"] >= point["threshold"]
    assert (point["f1"], point["mcc"]) == pytest.approx(
        (sk.f1_score(rows["label"], flags), sk.matthews_corrcoef(rows["label"], flags))
    )


@pytest.mark.parametrize(
    ("variable", "aggregate"), [("gcs", "min"), ("lactate", "max"), ("ventilation", "count")]
)
def test_single_feature_aurocs_match_scikit_learn(demo, variable, aggregate):
    feature = "study = 'mortality_48h' and variable = ? and aggregate = ?"
    rows = demo.fetch_frame(
        f"""select label, value from episodes left join (from features where {feature}) using (study, episode_id)
        where study = 'mortality_48h' and label is not null""",
        variable,
        aggregate,
    )
    aurocs = np.array(
        [sk.roc_auc_score(rows["label"], rows["value"].fillna(fill_value)) for fill_value in (-1e9, 1e9)]
    )
    actual = demo.fetch_value(f"select auroc from feature_screen where {feature}", variable, aggregate)
    assert actual == pytest.approx(np.maximum(aurocs, 1 - aurocs).max())


def test_features_that_leak_outcome_raise_warning(project_copy, faulty_settings):
    with duckdb.connect(project_copy.database) as connection:
        connection.execute("""
            create table copied_features as from features;
            drop view features;
            alter table copied_features rename to features;
            insert into features by name
            select study, episode_id, 'copied' as variable, 'last' as aggregate, -label as value
            from episodes where label is not null
            union all
            select study, episode_id, 'comfort_care', 'count', 1 from episodes where label = 1 and year = 2022
        """)
    project_copy.run_dbt(
        "run",
        "--full-refresh",
        "-s",
        "wardcast_feature_screen",
        "wardcast_shortcuts",
        settings=faulty_settings,
    )
    warnings = (
        "from main_internal.wardcast_int_model_warnings join main_internal.wardcast_seed_warnings using (message_id)"
        " where study = ? and kind = 'suspicious_feature'"
    )
    assert project_copy.fetch_rows(f"select subject {warnings} order by 1", SPECIAL_NAME) == [
        ("comfort_care",),
        ("copied",),
    ]
    assert project_copy.fetch_rows(
        "select variable from shortcuts where study = ? and status = 'flagged'", SPECIAL_NAME
    ) == [("copied",)]


def test_wide_and_long_ratings_are_read_and_every_row_is_counted(faulty_project, reviews):
    _, wide = reviews
    kappas = faulty_project.fetch_frame(
        "from agreement where statistic = 'cohen_kappa' and ratings != 'definition'"
    )
    assert len(kappas) == 4
    for row in kappas.itertuples():
        assert row.value == pytest.approx(sk.cohen_kappa_score(wide[row.rater], wide[row.other_rater]))
    counts = faulty_project.fetch_rows(
        "select n from agreement_counts where ratings = 'long' order by rating, other_rating"
    )
    assert [n for (n,) in counts] == sk.confusion_matrix(wide["Ada"], wide["Ben"]).ravel().tolist()
    ledger = dict(
        faulty_project.fetch_rows(
            "select disposition, row_count from agreement_ledger where ratings = 'long'"
        )
    )
    assert ledger == {"used": 1200, "copy": 2, "no_included_episode": 1}
    bias = faulty_project.fetch_value("select value from agreement where statistic = 'bias'")
    assert bias == pytest.approx((wide["Ada"] - wide["Ben"]).mean())
    assert (
        faulty_project.fetch_value(
            "select count(*) from warnings where kind = 'weak_agreement' and subject = 'long'"
        )
        == 1
    )
    text = get_section_text(read_report(faulty_project, SPECIAL_NAME), "agreement")
    assert "Rater 1 against Rater 2" in text and "Ada" not in text


def test_second_label_definition_is_compared_on_shared_episodes(faulty_project):
    labels = faulty_project.fetch_frame(
        """select main_study.label, other.label as other from episodes as main_study join episodes as other using (episode_id)
        where main_study.study = ? and other.study = 'coded'""",
        SPECIAL_NAME,
    ).dropna()
    [kappa] = faulty_project.fetch_rows(
        "select value, n from agreement where ratings = 'definition' and statistic = 'cohen_kappa'"
    )
    assert kappa == pytest.approx((sk.cohen_kappa_score(labels["label"], labels["other"]), len(labels)))


@pytest.mark.parametrize(
    ("ratings", "expected_message"),
    [
        ({"scale": "ordinal"}, "agreement.review.levels must list the ordinal ratings in order"),
        (
            {"levels": [1, 2]},
            "two different ratings. Keep one. studies.{}.agreement.review: some ratings are not among",
        ),
    ],
)
def test_invalid_ratings_raise_error_without_logging_values(
    project_copy, faulty_settings, reviews, ratings, expected_message
):
    first, second = reviews[1]["visit_occurrence_id"].head(2)
    file = project_copy.directory / "ratings.csv"
    file.write_text(f"visit_occurrence_id,rater,rating\n{first},a,1\n{first},a,2\n{second},a,MARKER\n")
    studies = {SPECIAL_NAME: FAST_STUDY | {"agreement": {"review": {"path": str(file)} | ratings}}}
    selection = ["+wardcast_int_file_manifest", "wardcast_int_rating_rows", "wardcast_int_ratings"]
    result = project_copy.run_dbt(
        "run", "-s", *selection, settings=faulty_settings | {"studies": studies}, check=False
    )
    assert result.returncode and expected_message.format(SPECIAL_NAME) in result.stdout
    assert "MARKER" not in (project_copy.directory / "logs" / "dbt.log").read_text()


def test_unfitted_study_reports_reason_and_passes_no_shortcut_check(faulty_project):
    assert faulty_project.fetch_rows("select distinct study from metrics order by 1") == [
        (SPECIAL_NAME,),
        ("scored",),
        ("sensitive",),
    ]
    assert faulty_project.fetch_rows("select distinct status from shortcuts where study = 'nobody'") == [
        ("not_applicable",)
    ]
    assert "No model was fitted: no eligible episodes" in get_section_text(
        read_report(faulty_project, "nobody"), "summary"
    )
    summary = get_section_text(read_report(faulty_project, "coded"), "summary")
    assert "at least 100 people" in summary and "chosen by codes assigned after discharge" in summary


def test_user_text_is_escaped_in_report_path_and_html(faulty_project):
    path = Path(faulty_project.fetch_value("select path from reports where study = ?", SPECIAL_NAME))
    assert (
        path == (faulty_project.directory / "for the board's eyes" / "St Mary's %3Cb%3E%2F48h.html").resolve()
    )
    html = read_report(faulty_project, SPECIAL_NAME)
    assert "St Mary&#39;s &lt;b&gt;/48h" in html and "<b>/48h" not in html and "<i>Call" not in html


def test_provenance_items_differ_only_where_builds_differ(demo, faulty_project):
    query = "select item, value from provenance where study = ?"
    demo_items, faulty_items = (
        dict(demo.fetch_rows(query, "mortality_48h")),
        dict(faulty_project.fetch_rows(query, SPECIAL_NAME)),
    )
    for item in ("seed", "cv", "project_fingerprint", "library_fingerprint", "scikit-learn", "python"):
        assert demo_items[item] == faulty_items[item], item
    for item in ("data_fingerprint", "model_version", "learners"):
        assert demo_items[item] != faulty_items[item], item
    assert demo_items["numpy"] == np.__version__ and "practice_change" in faulty_items["demo"]


def test_report_has_no_episode_ids_and_suppresses_small_attrition_step_and_complement(demo):
    html = (demo.directory / "reports" / "mortality_48h.html").read_text(encoding="utf-8")
    assert not [
        episode_id
        for (episode_id,) in demo.fetch_rows("select episode_id from episodes")
        if episode_id in html
    ]
    steps = demo.fetch_rows(
        "select meaning, removed from attrition where study = 'mortality_48h' and step > 0"
    )
    suppressed_counts = [
        removed for meaning, removed in steps if f"hidden {meaning}" in get_section_text(html, "cohort")
    ]
    assert min(suppressed_counts) <= 10 < sum(suppressed_counts)
    assert all(removed in suppressed_counts for _, removed in steps if removed <= 10)
    assert "Synthetic data" in html
    manifest = json.loads((demo.directory / "target" / "manifest.json").read_text())
    [exposure] = manifest["exposures"].values()
    assert exposure["depends_on"]["nodes"] == ["model.wardcast.wardcast_reports"]


def test_small_confusion_count_suppresses_dependent_figures(faulty_project):
    query = "select value from metrics where study = 'sensitive' and model = 'ensemble' and metric = 'fn'"
    assert 1 <= faulty_project.fetch_value(query) <= 10
    html = read_report(faulty_project, "sensitive")
    assert "Cases flagged hidden" in get_section_text(
        html, "summary"
    ) and "too small to show" in get_section_text(html, "summary")
    decisions = get_section_text(html, "decisions")
    assert "hidden found hidden missed" in decisions and "Missed cases per 1,000 hidden" in decisions


def test_supplied_score_is_evaluated_only_where_it_has_value(faulty_project):
    comparison_query = (
        "select model, n, model_value, verdict from comparisons where study = 'scored' and metric = 'auroc'"
    )
    assert faulty_project.fetch_rows(f"{comparison_query} and model in ('partial', 'unmatched')") == [
        ("partial", 600, 1, "ensemble_worse")
    ]
    warning_query = "select subject, severity from warnings where kind = 'score_incomplete' order by 1"
    assert faulty_project.fetch_rows(warning_query) == [("partial", "caution"), ("unmatched", "alarm")]
    assert "on the episodes that have it" in get_section_text(
        read_report(faulty_project, "scored"), "summary"
    )


def test_small_cohort_is_not_described(faulty_project):
    assert (
        0
        < faulty_project.fetch_value(
            "select count(*) from episodes where study = 'few' and exclusion is null"
        )
        <= 10
    )
    html = read_report(faulty_project, "few")
    assert "too few episodes" in get_section_text(html, "summary")
    for disclosing_text in ["Never recorded", "heart_rate", "Median (quartiles)", "Episodes are dated"]:
        assert disclosing_text not in html
