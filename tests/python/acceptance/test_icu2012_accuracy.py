"""Accuracy and the report on the 8,000 stays of PhysioNet 2012."""

import re

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, roc_auc_score

from reports import get_chart_line, get_section_text, read_report
from wardcast.ml.arrays import to_log_odds
from wardcast.reporting.sections import SECTIONS


def fetch_ensemble_risks(project, study):
    return project.fetch_frame(
        "select label, risk from predictions join episodes using (study, episode_id)"
        " where study = ? and model = 'ensemble' and split = 'cv'",
        study,
    )


def test_paper_ensemble_has_expected_counts_and_auroc(icu2012):
    risks = fetch_ensemble_risks(icu2012, "mortality_48h")
    assert (len(risks), risks["label"].sum()) == (7886, 1122)
    assert icu2012.fetch_value("select count(*) from scores where study = 'mortality_48h'") == 8000
    assert (
        icu2012.fetch_value("select count(*) from models where study = 'mortality_48h' and role = 'member'")
        == 40
    )
    assert roc_auc_score(risks["label"], risks["risk"]) > 0.83


def test_default_ensemble_meets_discrimination_and_calibration_targets(icu2012):
    labels, risks = fetch_ensemble_risks(icu2012, "extended_48h").to_numpy(float).T
    assert roc_auc_score(labels, risks) >= 0.88
    assert average_precision_score(labels, risks) >= 0.58
    assert 0.9 <= LogisticRegression(alpha=1e-6).fit(to_log_odds(risks)[:, None], labels).coef_[0, 0] <= 1.1
    assert 0.95 <= labels.sum() / risks.sum() <= 1.05


def test_default_ensemble_is_clearly_better_than_its_baselines(icu2012):
    query = """select distinct verdict from comparisons
        where (study, role, metric) = ('extended_48h', 'baseline', 'auroc')"""
    assert icu2012.fetch_rows(query) == [("ensemble_better",)]


@pytest.mark.parametrize("study", ["mortality_48h", "extended_48h"])
def test_real_data_report_has_all_applicable_sections(icu2012, study):
    html = read_report(icu2012, study)
    names = [section.__name__.rpartition(".")[2] for section in SECTIONS]
    assert re.findall('<section id="(.*?)"', html) == [
        name for name in names if name not in ("agreement", "design", "transfer")
    ]
    auroc = icu2012.fetch_value(
        "select value from metrics where study = ? and (model, split, metric) = ('ensemble', 'cv', 'auroc')",
        study,
    )
    assert f"AUROC {auroc:.2f}" in get_section_text(html, "summary")
    assert "7,886 episodes still at risk at the prediction time, of which 1,122" in get_section_text(
        html, "summary"
    )
    false_positive_rates, sensitivities = get_chart_line(html, "ROC curve", "main")
    assert np.trapezoid(sensitivities, false_positive_rates) == pytest.approx(auroc, abs=0.002)
    assert (
        "synthetic"
        not in " ".join(get_section_text(html, name) for name in ("summary", "model_card")).lower()
    )
    assert not re.search(r"\b(nan|inf)\b", html)
