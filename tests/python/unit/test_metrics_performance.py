"""Tests performance metrics and their confidence intervals against independent implementations."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy.special import expit, logit
from sklearn import metrics as sklearn_metrics

from metrics_samples import build_evaluation_table, make_held_out_frame, make_predictions, simulate_risks
from wardcast.metrics import calibration_curves, performance
from wardcast.metrics.bootstrap import Bootstrap
from wardcast.metrics.evaluation import compute_metrics, make_full_statistic
from wardcast.metrics.ranking import make_mcc_f1_statistic


def compute_sample_metrics(labels, risks, person_indexes=None, resample_count=200):
    sample = make_predictions(labels, risks, person_indexes)
    [result] = compute_metrics([sample], Bootstrap(sample.population_size, resample_count, 1))
    return result


def compute_reference_mcc_f1(labels, risks):
    """Return MCC-F1 and its threshold by the published algorithm, without vectorization."""
    thresholds = np.unique(risks)[::-1][:-1]
    curve = pd.DataFrame(
        [
            (
                sklearn_metrics.f1_score(labels, risks >= threshold),
                (sklearn_metrics.matthews_corrcoef(labels, risks >= threshold) + 1) / 2,
            )
            for threshold in thresholds
        ],
        columns=["f1", "mcc"],
    )
    distances = np.hypot(1 - curve["f1"], 1 - curve["mcc"])
    bins = np.digitize(curve["mcc"], np.linspace(curve["mcc"].min(), curve["mcc"].max(), 101)[1:-1])
    means = distances.groupby([curve.index > curve["mcc"].idxmax(), bins]).mean()
    return 1 - means.mean() / np.sqrt(2), thresholds[distances.idxmin()]


def compute_reference_metrics(labels, risks):
    flags, log_odds, binomial = risks >= 0.3, logit(risks), sm.families.Binomial()
    tn, fp, fn, tp = sklearn_metrics.confusion_matrix(labels, flags).ravel()
    return {
        "auroc": sklearn_metrics.roc_auc_score(labels, risks),
        "average_precision": sklearn_metrics.average_precision_score(labels, risks),
        "brier": sklearn_metrics.brier_score_loss(labels, risks),
        "accuracy": sklearn_metrics.accuracy_score(labels, flags),
        "balanced_accuracy": sklearn_metrics.balanced_accuracy_score(labels, flags),
        "f1": sklearn_metrics.f1_score(labels, flags),
        "mcc": sklearn_metrics.matthews_corrcoef(labels, flags),
        "sensitivity": sklearn_metrics.recall_score(labels, flags),
        "specificity": sklearn_metrics.recall_score(~labels, ~flags),
        "ppv": sklearn_metrics.precision_score(labels, flags),
        "npv": sklearn_metrics.precision_score(~labels, ~flags),
        "observed_expected": labels.sum() / risks.sum(),
        "calibration_slope": sm.GLM(labels, sm.add_constant(log_odds), binomial).fit().params[1],
        "calibration_intercept": sm.GLM(labels, np.ones(len(risks)), binomial, offset=log_odds)
        .fit()
        .params[0],
    } | {"tp": tp, "fp": fp, "tn": tn, "fn": fn}


@pytest.mark.parametrize("digits", [None, 2, 1])
@pytest.mark.parametrize("distortion", [lambda risks: risks, lambda risks: expit(3 * logit(risks) + 2)])
def test_values_match_scikit_learn_and_statsmodels(digits, distortion):
    labels, risks = simulate_risks(digits=digits)
    risks = distortion(risks).clip(1e-7, 1 - 1e-7)
    values = compute_sample_metrics(labels, risks).values
    for name, expected in compute_reference_metrics(labels, risks).items():
        assert values[name] == pytest.approx(expected, abs=1e-6), name


def test_weighted_replicates_match_metrics_of_repeated_rows():
    labels, risks = simulate_risks(n=900, digits=3)
    person_indexes = np.arange(900) // 3
    bootstrap_replicates = compute_sample_metrics(labels, risks, person_indexes).bootstrap_replicates
    weights = next(Bootstrap(300, 200, 1).generate_weights())
    assert (weights.sum(axis=0) == 300).all()
    for resample in (0, 57, 199):
        rows = np.arange(900).repeat(weights[person_indexes, resample].astype(int))
        for name, expected in compute_reference_metrics(labels[rows], risks[rows]).items():
            tolerance = 0.004 if name.startswith("calibration") else 1e-5
            assert bootstrap_replicates[name][resample] == pytest.approx(expected, abs=tolerance), name


def test_ici_and_the_smooth_curve_match_a_spline_fitted_by_statsmodels():
    labels, risks = simulate_risks()
    risks = risks**0.7
    lower_bound, *inner_knots, upper_bound = np.quantile(logit(risks), [0.05, 0.35, 0.65, 0.95]).tolist()
    spline = smf.glm(
        f"y ~ cr(x, knots={inner_knots}, lower_bound={lower_bound}, upper_bound={upper_bound}) - 1",
        pd.DataFrame({"y": labels.astype(int), "x": logit(risks)}),
        family=sm.families.Binomial(),
    ).fit()
    assert compute_sample_metrics(labels, risks).values["ici"] == pytest.approx(
        np.abs(spline.fittedvalues - risks).mean(), abs=1e-5
    )

    table = build_evaluation_table(
        make_held_out_frame(labels, risks), calibration_curves.COLUMNS, calibration_curves.build_rows
    )
    smooth = table.query("kind == 'smooth'")
    assert smooth["value"].to_numpy() == pytest.approx(
        spline.predict(smooth.assign(x=logit(smooth["risk"]))), abs=1e-4
    )


def test_calibration_bands_partition_episodes_and_meet_minimum_count():
    labels, risks = simulate_risks(n=2000, digits=2)
    table = build_evaluation_table(
        make_held_out_frame(labels, risks), calibration_curves.COLUMNS, calibration_curves.build_rows
    )
    bands = table.query("kind == 'band'")
    assert len(bands) > 4 and bands["n"].sum() == 2000
    for band in bands.itertuples():
        in_band = (risks >= band.risk_from) & (risks < band.risk_to)
        assert (band.value, band.risk) == pytest.approx((labels[in_band].mean(), risks[in_band].mean()))
        assert min(band.events, band.n - band.events) > 10


def test_mcc_f1_matches_reference_implementation():
    labels, risks = simulate_risks(n=300, digits=2)
    values = compute_sample_metrics(labels, risks).values
    assert (values["mcc_f1"], values["mcc_f1_threshold"]) == pytest.approx(
        compute_reference_mcc_f1(labels, risks)
    )


def test_mcc_f1_matches_published_example():
    results = []
    for rng in map(np.random.default_rng, range(20)):
        risks = np.r_[rng.beta(12, 2, 300), rng.beta(3, 4, 700), rng.beta(2, 3, 10000)]
        results.append(
            Bootstrap(11000, 0, 0).compute_point_estimates(
                make_mcc_f1_statistic(make_predictions(np.arange(11000) < 1000, risks))
            )
        )
    means = pd.DataFrame(results).astype(float).mean()
    assert means["mcc_f1"] == pytest.approx(0.35, abs=0.01)
    assert means["mcc_f1_threshold"] == pytest.approx(0.79, abs=0.03)


def test_interval_width_and_coverage_match_sampling_distribution():
    metrics = [
        "auroc",
        "average_precision",
        "mcc_f1",
        "brier",
        "calibration_slope",
        "observed_expected",
        "f1",
    ]
    samples = [make_predictions(*simulate_risks(1500, seed)) for seed in range(200)]
    point_estimates = pd.DataFrame(
        [
            Bootstrap(1500, 0, 0).compute_point_estimates(make_full_statistic(sample, True))
            for sample in samples
        ]
    ).astype(float)
    results = compute_metrics(samples[:40], Bootstrap(1500, 200, 1))
    for name in metrics:
        estimates = pd.DataFrame([vars(result.estimate_metric(name)) for result in results])
        width = (estimates["ci_high"] - estimates["ci_low"]).mean()
        # The set of empty MCC-F1 bins varies more between resamples, so its intervals are conservative.
        min_ratio, max_ratio = (1, 1.4) if name == "mcc_f1" else (0.8, 1.2)
        assert min_ratio < width / (3.92 * point_estimates[name].std()) < max_ratio, name
        true_value = point_estimates[name].mean()
        assert ((estimates["ci_low"] <= true_value) & (true_value <= estimates["ci_high"])).mean() >= 0.85, (
            name
        )


def test_duplicating_episodes_within_person_preserves_auroc_interval():
    labels, risks = simulate_risks()
    original = compute_sample_metrics(labels, risks).estimate_metric("auroc")
    repeated = compute_sample_metrics(
        labels.repeat(4), risks.repeat(4), np.arange(600).repeat(4)
    ).estimate_metric("auroc")
    assert (repeated.ci_low, repeated.ci_high) == pytest.approx((original.ci_low, original.ci_high), abs=1e-5)


@pytest.mark.parametrize(
    ("labels", "risks", "metric", "reason"),
    [
        ([0, 0, 0], [0.1, 0.2, 0.6], "auroc", "no events"),
        ([0, 0, 0], [0.1, 0.2, 0.6], "sensitivity", "no events"),
        ([0, 0, 0], [0.1, 0.2, 0.6], "calibration_intercept", "no events"),
        ([1], [0.5], "average_precision", "only events"),
        ([0, 1, 0], [0.1, 0.2, 0.25], "ppv", "nobody is flagged"),
        ([0, 1, 0], [0.4, 0.5, 0.6], "mcc", "everybody is flagged"),
        ([0, 1, 0], [0.2, 0.2, 0.2], "mcc_f1", "the risks do not vary"),
        ([0, 1, 0], [0, 0, 0], "observed_expected", "every risk is zero"),
        ([0, 0, 1, 1], [0, 0.2, 0.7, 1], "calibration_slope", "separate the outcomes"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_undefined_metric_is_null_with_reason(labels, risks, metric, reason):
    table = build_evaluation_table(
        make_held_out_frame(labels, risks), performance.COLUMNS, performance.build_rows
    ).set_index("metric")
    assert np.isnan(table.loc[metric, "value"]) and reason in table.loc[metric, "reason"]
    assert (table["n"] == len(labels)).all() and (table["events"] == sum(labels)).all()
    assert (table["ci_low"].notna() ^ table["reason"].notna()).all()


def test_sensitivity_of_one_has_wilson_interval():
    sensitivity = compute_sample_metrics([1] * 5 + [0] * 50, [0.9] * 5 + [0.1] * 50).estimate_metric(
        "sensitivity"
    )
    assert (sensitivity.ci_low, sensitivity.ci_high) == pytest.approx(
        sm.stats.proportion_confint(5, 5, method="wilson")
    )


def make_two_model_sample():
    labels, risks = simulate_risks()
    noisy_risks = expit(logit(risks) + np.random.default_rng(1).normal(0, 0.7, 600))
    frame = pd.concat(
        [make_held_out_frame(labels, risks), make_held_out_frame(labels, noisy_risks, model="baseline")]
    )
    return labels, risks, noisy_risks, frame


def test_differences_are_paired_on_the_episodes_that_both_models_scored():
    labels, risks, noisy_risks, frame = make_two_model_sample()
    table = build_evaluation_table(frame.iloc[:1100], performance.COLUMNS, performance.build_rows).query(
        "metric == 'auroc'"
    )
    difference, baseline = (
        table.query(f"model == 'baseline' and is_difference == {is_difference}").iloc[0]
        for is_difference in (True, False)
    )
    expected = sklearn_metrics.roc_auc_score(labels[:500], risks[:500]) - sklearn_metrics.roc_auc_score(
        labels[:500], noisy_risks[:500]
    )
    assert (difference["value"], difference["n"]) == pytest.approx((expected, 500))
    assert difference["ci_high"] - difference["ci_low"] < 0.7 * (baseline["ci_high"] - baseline["ci_low"])


def test_fold_auroc_uses_only_rows_of_that_fold():
    *_, frame = make_two_model_sample()
    table = build_evaluation_table(frame, performance.FOLD_COLUMNS, performance.build_fold_rows).query(
        "metric == 'auroc'"
    )
    assert len(table) == 6
    for row in table.itertuples():
        fold_rows = frame[(frame["model"] == row.model) & (frame["fold"] == row.fold)]
        assert row.value == pytest.approx(
            sklearn_metrics.roc_auc_score(fold_rows["label"], fold_rows["risk"])
        )


def test_results_ignore_row_order_and_seed_affects_intervals_but_not_values():
    *_, frame = make_two_model_sample()
    original = build_evaluation_table(frame, performance.COLUMNS, performance.build_rows)
    shuffled = build_evaluation_table(
        frame.sample(frac=1, random_state=0), performance.COLUMNS, performance.build_rows
    )
    pd.testing.assert_frame_equal(original, shuffled, check_exact=True)
    reseeded = build_evaluation_table(frame, performance.COLUMNS, performance.build_rows, seed=2)
    assert reseeded["value"].equals(original["value"]) and not reseeded["ci_low"].equals(original["ci_low"])


def test_study_without_predictions_returns_empty_typed_table():
    table = build_evaluation_table(
        make_held_out_frame(*simulate_risks(), study="another"), performance.COLUMNS, performance.build_rows
    )
    assert table.empty and table["value"].dtype == float
