"""Tests decision curves and fairness metrics against dcurves, fairlearn and worked examples."""

import numpy as np
import pandas as pd
import pytest
from dcurves import dca
from fairlearn import metrics as fairlearn_metrics
from sklearn.metrics import precision_score, roc_auc_score

from metrics_samples import build_evaluation_table, make_held_out_frame, simulate_risks
from wardcast.metrics import decisions, fairness


def make_confusion_sample(tp, fn, fp, tn):
    return np.repeat([1, 1, 0, 0], [tp, fn, fp, tn]), np.repeat([0.8, 0.1, 0.8, 0.1], [tp, fn, fp, tn])


def evaluate_fairness(labels, risks, sites, **settings):
    """Return the group, gap and contrast rows of the `site` attribute."""
    table = build_evaluation_table(
        make_held_out_frame(labels, risks, site=sites), fairness.COLUMNS, fairness.build_rows, **settings
    )
    site_rows = table.query("attribute == 'site'")
    groups, contrasts = (
        site_rows[site_rows["kind"] == row_type].set_index(["level", "metric"])
        for row_type in ("group", "contrast")
    )
    return groups, site_rows.query("kind == 'gap'").set_index("criterion"), contrasts


def test_net_benefit_matches_dcurves():
    labels, risks = simulate_risks(digits=2)
    actual = build_evaluation_table(
        make_held_out_frame(labels, risks), decisions.COLUMNS, decisions.build_rows
    ).query("metric == 'net_benefit'")
    expected = dca(
        pd.DataFrame({"label": labels.astype(int), "ensemble": risks}),
        outcome="label",
        modelnames=["ensemble"],
        thresholds=[percent / 100 for percent in range(1, 100)],
    ).replace({"all": "treat_all", "none": "treat_none"})
    merged = expected.merge(actual, on=["model", "threshold"])
    assert len(merged) == 3 * 99
    assert merged["value"].to_numpy() == pytest.approx(merged["net_benefit"].to_numpy(dtype=float))


def test_alert_rates_match_worked_example():
    table = build_evaluation_table(
        make_held_out_frame(*make_confusion_sample(80, 20, 190, 1710)),
        decisions.COLUMNS,
        decisions.build_rows,
    )
    values = table.query("model == 'ensemble' and threshold == 0.5").set_index("metric")["value"]
    expected = {"alerts_per_1000": 135, "false_alerts_per_1000": 95, "missed_per_1000": 10}
    expected |= {"sensitivity": 0.8, "specificity": 0.9, "ppv": 40 / 135, "npv": 855 / 865}
    assert values[list(expected)].to_dict() == pytest.approx(expected)


def test_group_rates_and_gaps_match_worked_example():
    labels, risks = np.hstack([make_confusion_sample(40, 10, 45, 405), make_confusion_sample(16, 4, 48, 432)])
    groups, gaps, _ = evaluate_fairness(labels, risks, np.repeat(["A", "B"], 500))
    rates = groups["value"].unstack()[["sensitivity", "false_positive_rate", "flag_rate", "ppv"]]
    assert rates.round(3).to_numpy().tolist() == [[0.8, 0.1, 0.17, 0.471], [0.8, 0.1, 0.128, 0.25]]
    assert gaps["value"].round(3).to_dict() == {
        "demographic_parity": 0.042,
        "equal_opportunity": 0,
        "equalised_odds": 0,
        "predictive_parity": 0.221,
    }
    assert gaps.loc["predictive_parity", ["highest", "lowest"]].tolist() == ["A", "B"]
    assert gaps.loc["predictive_parity", "ci_low"] > 0 == gaps.loc["equalised_odds", "ci_low"]


def test_groups_and_gaps_match_fairlearn():
    labels, risks = simulate_risks(n=1500)
    sites = np.array(["a", "b", "c"])[np.arange(1500) % 3]
    risks = np.where(sites == "b", risks**1.3, risks)
    groups, gaps, _ = evaluate_fairness(labels, risks, sites)
    arguments = {
        "y_true": labels.astype(int),
        "y_pred": (risks >= 0.3).astype(int),
        "sensitive_features": sites,
    }
    rates = {
        "flag_rate": fairlearn_metrics.selection_rate,
        "sensitivity": fairlearn_metrics.true_positive_rate,
    }
    frame = fairlearn_metrics.MetricFrame(
        metrics=rates
        | {"false_positive_rate": fairlearn_metrics.false_positive_rate, "ppv": precision_score},
        **arguments,
    )
    assert groups["value"].unstack()[frame.by_group.columns].to_numpy() == pytest.approx(
        frame.by_group.to_numpy()
    )
    assert groups.loc[("b", "auroc"), "value"] == pytest.approx(roc_auc_score(labels[1::3], risks[1::3]))
    assert gaps["value"].to_dict() == pytest.approx(
        {
            "demographic_parity": fairlearn_metrics.demographic_parity_difference(**arguments),
            "equal_opportunity": fairlearn_metrics.equal_opportunity_difference(**arguments),
            "equalised_odds": fairlearn_metrics.equalized_odds_difference(**arguments),
            "predictive_parity": frame.difference()["ppv"],
        }
    )


def test_gaps_and_contrasts_control_type_one_error():
    results = [
        evaluate_fairness(
            *simulate_risks(1000, seed), (np.arange(1000) % 4).astype(str), bootstrap_resamples=100
        )
        for seed in range(20)
    ]
    assert np.mean([gaps["ci_low"] > 0 for _, gaps, _ in results]) <= 0.1
    assert 0.01 < np.mean([contrasts["p_value"] < 0.05 for *_, contrasts in results]) < 0.12


def test_calibration_contrast_detects_underestimated_risk():
    labels, risks = simulate_risks(n=2000)
    is_biased = np.arange(2000) % 4 == 0
    *_, contrasts = evaluate_fairness(
        labels, np.where(is_biased, risks / 2, risks), np.where(is_biased, "biased", "other")
    )
    contrast = contrasts.loc["biased", "calibration_intercept"]
    assert 0 < contrast["ci_low"] < np.log(2) < contrast["ci_high"] and contrast["p_value"] < 1e-6


def test_site_without_events_has_null_auroc_contrasts_and_sensitivity_gap():
    labels, risks = simulate_risks()
    groups, gaps, contrasts = evaluate_fairness(
        labels, risks, np.where(~labels & (np.arange(600) < 80), "event_free", "other")
    )
    auroc = groups.loc["event_free", "auroc"]
    assert np.isnan(auroc["value"])
    assert auroc[["n", "events", "reason"]].tolist() == [(~labels[:80]).sum(), 0, "no events"]
    assert gaps.loc["equal_opportunity", "reason"] == "fewer than two groups are large enough"
    assert contrasts["p_value"].isna().all() and contrasts["reason"].notna().all()


def test_dates_shifted_excludes_year_attribute():
    table = build_evaluation_table(
        make_held_out_frame(*simulate_risks()), fairness.COLUMNS, fairness.build_rows, dates_shifted=True
    )
    assert set(table["attribute"]) == set(fairness.ATTRIBUTES) - {"year"}
