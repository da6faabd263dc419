"""Tests inter-rater agreement against published examples and independent implementations."""

import duckdb
import krippendorff
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

from metrics_samples import make_studies_relation
from wardcast.metrics import agreement
from wardcast.pipelines.evaluate import collect_study_rows


def compute_agreement(ratings, scale="nominal", levels=None):
    """Return the rows for all raters and for the first two raters. `ratings` has shape (cases, raters)."""
    frame = (
        pd.DataFrame(ratings, dtype=float)
        .stack()
        .dropna()
        .rename_axis(["person_id", "rater"])
        .reset_index(name="number")
    )
    frame = frame.assign(
        study="s",
        ratings="review",
        episode_id=frame["person_id"].astype(str),
        rater=frame["rater"].astype(str),
        rating=frame["number"].map("{:g}".format),
        rejection_reason=np.where(
            frame.groupby("person_id")["rater"].transform("size") < 2, "only_rating", None
        ),
    )
    with duckdb.connect(config={"threads": 1}) as connection:
        table = collect_study_rows(
            make_studies_relation(connection, agreement={"review": {"scale": scale, "levels": levels}}),
            agreement.COLUMNS,
            lambda study: agreement.build_rows(study, connection.from_df(frame)),
        ).to_pandas()
    table = table.set_index("statistic")
    return table[table["rater"].isna()], table[table["other_rater"] == "1"]


def make_noisy_ratings(missing_fraction=0.0):
    rng = np.random.default_rng(0)
    ratings = (rng.integers(4, size=(80, 1)) + rng.normal(0, 0.7, (80, 3))).clip(0, 3).round()
    return np.where(rng.random(ratings.shape) < missing_fraction, np.nan, ratings)


def test_binary_coefficients_match_worked_example():
    all_raters, pair = compute_agreement(np.repeat([[1, 1], [1, 0], [0, 1], [0, 0]], [3, 3, 1, 93], axis=0))
    assert pair["value"].round(4).to_dict() == {
        "observed_agreement": 0.96,
        "expected_agreement": 0.9048,
        "cohen_kappa": 0.5798,
        "positive_agreement": 0.6,
        "negative_agreement": 0.9789,
    }
    assert pair.loc["cohen_kappa", "ci_low"] < 0.3 and pair.loc["cohen_kappa", "ci_high"] > 0.8
    # The mean positive rate is 0.05. Chance agreement is 2 x 0.05 x 0.95 for Gwet, and 0.905 for Fleiss.
    assert all_raters.loc["gwet_ac1", "value"] == pytest.approx((0.96 - 0.095) / (1 - 0.095))
    assert all_raters.loc["fleiss_kappa", "value"] == pytest.approx((0.96 - 0.905) / (1 - 0.905))


def test_kappas_match_scikit_learn_with_configured_level_order():
    ratings = make_noisy_ratings()
    _, pair = compute_agreement(np.choose(ratings.astype(int), [5, 30, 2, 100]), "ordinal", [5, 30, 2, 100])
    for name, weights in {
        "cohen_kappa": None,
        "linear_kappa": "linear",
        "quadratic_kappa": "quadratic",
    }.items():
        assert pair.loc[name, "value"] == pytest.approx(cohen_kappa_score(*ratings.T[:2], weights=weights))


@pytest.mark.parametrize(
    ("scale", "level"), [("nominal", "nominal"), ("ordinal", "ordinal"), ("continuous", "interval")]
)
def test_alpha_with_missing_ratings_matches_the_krippendorff_package(scale, level):
    ratings = make_noisy_ratings(missing_fraction=0.25)
    all_raters, _ = compute_agreement(ratings, scale, [0, 1, 2, 3] if scale == "ordinal" else None)
    assert all_raters.loc["krippendorff_alpha", "value"] == pytest.approx(
        krippendorff.alpha(ratings.T, level_of_measurement=level)
    )


def test_icc_and_limits_of_agreement_on_shrout_and_fleiss_example():
    ratings = np.array([[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]])
    all_raters, pair = compute_agreement(ratings, "continuous")
    assert all_raters["value"].drop("krippendorff_alpha").round(2).to_dict() == {
        "icc_agreement": 0.29,
        "icc_consistency": 0.71,
        "icc_agreement_of_mean": 0.62,
        "icc_consistency_of_mean": 0.91,
    }
    # The first two raters differ by 7, 5, 4, 6, 5 and 4.
    assert pair["value"].round(2).to_dict() == {"bias": 5.17, "lower_limit": 2.88, "upper_limit": 7.46}


@pytest.mark.parametrize(
    ("ratings", "statistic", "reason"),
    [
        (np.zeros((20, 2)), "krippendorff_alpha", "the ratings do not vary"),
        (
            make_noisy_ratings(missing_fraction=0.25),
            "fleiss_kappa",
            "cases differ in their number of ratings",
        ),
        ([[1, np.nan], [np.nan, 0]], "krippendorff_alpha", "no episode has two ratings"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_undefined_coefficient_is_null_with_reason(ratings, statistic, reason):
    all_raters, _ = compute_agreement(ratings)
    assert np.isnan(all_raters.loc[statistic, "value"]) and all_raters.loc[statistic, "reason"] == reason
