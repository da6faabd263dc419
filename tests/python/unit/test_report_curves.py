"""A smoothed curve matches its reported metric within the tolerance, or is omitted."""

import numpy as np
import pytest
from sklearn import metrics as sk

from metrics_samples import simulate_risks
from wardcast.reporting.smoothing import RankingCurve, smooth_net_benefit, smooth_ranking


def get_exact_curve(labels, risks):
    false_positive_rates, sensitivities, _ = sk.roc_curve(labels, risks, drop_intermediate=False)
    return RankingCurve(sensitivities[1:] * labels.sum(), false_positive_rates[1:] * (~labels).sum())


@pytest.mark.parametrize(("n", "digits"), [(150, None), (600, None), (600, 1), (20000, None)])
def test_smoothed_roc_curve_preserves_auroc(n, digits):
    labels, risks = simulate_risks(n, digits=digits)
    exact = get_exact_curve(labels, risks)
    assert exact.compute_metric("average_precision", exact) == pytest.approx(
        sk.average_precision_score(labels, risks)
    )
    smoothed = smooth_ranking(exact, labels.sum())
    assert sk.auc(*smoothed.get_coordinates("auroc")) == pytest.approx(
        sk.roc_auc_score(labels, risks), abs=1e-4
    )
    assert smoothed.agrees_with(exact, "auroc")
    assert not smoothed.agrees_with(get_exact_curve(labels, risks + 0.02 * labels), "auroc")


def test_smoothed_curve_has_small_second_differences():
    labels, risks = simulate_risks()
    smoothed = smooth_ranking(get_exact_curve(labels, risks), labels.sum())
    assert np.abs(np.diff(smoothed.resample(np.arange(601.0)).tp, 2)).max() < 0.1


@pytest.mark.parametrize("values", [[0, 1], [1]], ids=["binary", "constant"])
def test_smoothing_preserves_the_curve_of_a_binary_or_constant_score(values):
    labels, risks = simulate_risks()
    exact = get_exact_curve(labels, np.take(values, risks > 0.3, mode="clip"))
    assert smooth_ranking(exact, labels.sum()).resample(exact.tp + exact.fp).tp == pytest.approx(
        exact.tp, abs=0.01
    )


def test_smoothing_returns_none_if_the_error_exceeds_the_tolerance():
    labels = np.arange(4000) // 200 % 4 == 0
    assert smooth_ranking(get_exact_curve(labels, np.arange(4000)), labels.sum()) is None
    thresholds = np.arange(41) / 100
    assert smooth_net_benefit(thresholds, np.where(thresholds < 0.2, 100.0, -50), 500) is None
    assert smooth_net_benefit(thresholds, 100 - 200 * thresholds, 500)(np.sqrt(0.2)) == pytest.approx(60)
