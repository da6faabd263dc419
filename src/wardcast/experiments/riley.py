"""The minimum sample size of Riley and others (2019) for developing a model of a binary outcome."""

from math import ceil, exp, log, sqrt
from statistics import NormalDist

import numpy as np

TARGET_SHRINKAGE = 0.9
# The largest acceptable optimism in Nagelkerke's R².
MAX_OPTIMISM = 0.05
# The largest acceptable margin of error in the overall risk.
MAX_RISK_MARGIN = 0.05


def compute_min_sample_sizes(
    parameter_count: int, event_rate: float, r_squared: float
) -> tuple[int, int, int]:
    """Return the sizes that meet TARGET_SHRINKAGE, MAX_OPTIMISM and MAX_RISK_MARGIN. A study needs all three.

    `r_squared` is the Cox-Snell R².
    """

    def compute_size(shrinkage: float) -> int:
        return ceil(parameter_count / ((shrinkage - 1) * log(1 - r_squared / shrinkage)))

    max_r_squared = 1 - exp(-2 * _compute_entropy(event_rate))
    return (
        compute_size(TARGET_SHRINKAGE),
        compute_size(r_squared / (r_squared + MAX_OPTIMISM * max_r_squared)),
        ceil((1.96 / MAX_RISK_MARGIN) ** 2 * event_rate * (1 - event_rate)),
    )


def compute_cox_snell(auroc: float, event_rate: float) -> float:
    """Return the R² of a score with this `auroc` that is normal in both classes, with equal variance."""
    mean_difference = sqrt(2) * NormalDist().inv_cdf(min(auroc, 1 - 1e-12))
    nodes, weights = np.polynomial.hermite_e.hermegauss(64)
    weights, prior_log_odds = weights / weights.sum(), log(event_rate / (1 - event_rate))
    loss = event_rate * np.logaddexp(0, -prior_log_odds - mean_difference * (nodes + mean_difference / 2))
    loss += (1 - event_rate) * np.logaddexp(
        0, prior_log_odds + mean_difference * (nodes - mean_difference / 2)
    )
    return 1 - exp(-2 * (_compute_entropy(event_rate) - weights @ loss))


def _compute_entropy(rate: float) -> float:
    return -rate * log(rate) - (1 - rate) * log(1 - rate)
