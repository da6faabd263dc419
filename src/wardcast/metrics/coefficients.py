"""Agreement coefficients for any number of raters.

`ratings` has shape (cases, raters), with NaN for a missing rating. `counts` has shape (cases, categories).
"""

import numpy as np

from wardcast.ml.arrays import Floats


def count_ratings_by_category(ratings: Floats, category_count: int) -> Floats:
    """Return the number of raters who assigned each case to each category."""
    return np.asarray((ratings[:, :, None] == np.arange(category_count)).sum(axis=1), dtype=float)


def compute_observed_agreement(counts: Floats) -> float:
    """Return the fraction of pairs of ratings that agree, averaged over cases."""
    rater_counts = counts.sum(axis=1)
    return float(((counts * (counts - 1)).sum(axis=1) / (rater_counts * (rater_counts - 1))).mean())


def compute_fleiss_kappa(counts: Floats) -> float:
    """Return Fleiss' kappa, or NaN unless every case has the same number of ratings."""
    from statsmodels.stats.inter_rater import fleiss_kappa

    return float(fleiss_kappa(counts)) if np.ptp(counts.sum(axis=1)) == 0 else np.nan


def compute_gwet_ac1(counts: Floats) -> float:
    fractions = (counts / counts.sum(axis=1, keepdims=True)).mean(axis=0)
    chance_agreement = (fractions * (1 - fractions)).sum() / (len(fractions) - 1)
    return float((compute_observed_agreement(counts) - chance_agreement) / (1 - chance_agreement))


def compute_categorical_alpha(counts: Floats, is_ordinal: bool) -> float:
    """Return Krippendorff's alpha. If `is_ordinal`, a distance is the squared difference of midranks."""
    totals = counts.sum(axis=0)
    midranks = totals.cumsum() - totals / 2
    distances = (midranks[:, None] - midranks) ** 2 if is_ordinal else 1 - np.eye(len(totals))
    coincidences = np.einsum("ca,cb->ab", counts / (counts.sum(axis=1, keepdims=True) - 1), counts)
    expected_disagreement = (np.outer(totals, totals) * distances).sum() / (totals.sum() - 1)
    return float(1 - (coincidences * distances).sum() / expected_disagreement)


def compute_interval_alpha(ratings: Floats) -> float:
    """Return Krippendorff's alpha with squared differences as distances."""
    rater_counts = (~np.isnan(ratings)).sum(axis=1)
    within_case_variance = (rater_counts * np.nanvar(ratings, axis=1, ddof=1)).sum() / rater_counts.sum()
    return float(1 - within_case_variance / np.nanvar(ratings, ddof=1))


def compute_intraclass_correlations(ratings: Floats) -> dict[str, float]:
    """Return Shrout and Fleiss's two-way forms (2,1), (3,1), (2,k) and (3,k), from complete cases only."""
    complete_cases = ratings[~np.isnan(ratings).any(axis=1)]
    # In the paper's notation: n cases, k raters, and the mean squares of cases, raters and error.
    n, k = complete_cases.shape
    bms = jms = ems = np.float64(np.nan)
    if n > 1:
        bms = k * complete_cases.mean(axis=1).var(ddof=1)
        jms = n * complete_cases.mean(axis=0).var(ddof=1)
        ems = (complete_cases.var() * n * k - (n - 1) * bms - (k - 1) * jms) / ((n - 1) * (k - 1))
    return {
        "icc_agreement": float((bms - ems) / (bms + (k - 1) * ems + k * (jms - ems) / n)),
        "icc_consistency": float((bms - ems) / (bms + (k - 1) * ems)),
        "icc_agreement_of_mean": float((bms - ems) / (bms + (jms - ems) / n)),
        "icc_consistency_of_mean": float((bms - ems) / bms),
    }
