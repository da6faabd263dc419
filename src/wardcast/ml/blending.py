"""Logistic regression with non-negative weights, which scikit-learn does not provide."""

from dataclasses import dataclass

import numpy as np

from wardcast.ml.arrays import Floats, Integers, compute_log_loss, to_log_odds, to_risk
from wardcast.ml.predictors import LinearPredictor, Predictor

# Shrinks the calibration slope towards 1, which matters when there are few events.
CALIBRATION_PENALTY = 2
# With this many episodes of the rarer outcome, the two priors of a BlendLearner have equal weights.
EQUAL_PRIOR_EVENT_COUNT = 150


@dataclass(frozen=True)
class BlendLearner:
    """A final estimator with non-negative weights, so its output is monotonic in every base estimator."""

    penalties: tuple[float, ...]
    # The ridge penalty shrinks towards these weights. Few events cannot identify free weights.
    prior: tuple[float, ...]
    # If set, the fewer the events, the more these weights replace `prior`.
    few_events_prior: tuple[float, ...] | None = None

    @property
    def candidates(self) -> list[str]:
        return [f"ridge penalty {penalty:g}" for penalty in self.penalties]

    def fit(self, values: Floats, labels: Integers, seed: int) -> list[Predictor]:
        fraction = EQUAL_PRIOR_EVENT_COUNT / (
            EQUAL_PRIOR_EVENT_COUNT + np.bincount(labels, minlength=2).min()
        )
        prior = fraction * np.array(self.few_events_prior or self.prior) + (1 - fraction) * np.array(
            self.prior
        )
        return [fit_non_negative(values, labels, penalty, prior) for penalty in self.penalties]


def fit_calibration(log_odds: Floats, labels: Integers) -> LinearPredictor:
    return fit_non_negative(log_odds[:, None], labels, CALIBRATION_PENALTY, np.ones(1))


def fit_non_negative(values: Floats, labels: Integers, penalty: float, prior: Floats) -> LinearPredictor:
    """Fit by Newton's method, with a ridge penalty towards `prior`. Each step solves an NNLS problem."""
    from scipy.optimize import nnls

    inputs = np.asarray(values, dtype=np.float64)

    def compute_cost(model: LinearPredictor) -> float:
        ridge_cost = penalty / 2 * np.square(model.weights - prior).sum()
        return float(len(labels) * compute_log_loss(model.predict_log_odds(inputs), labels) + ridge_cost)

    model = LinearPredictor(np.zeros(inputs.shape[1]), float(to_log_odds(labels.mean())))
    model_cost = compute_cost(model)
    for _ in range(50):
        log_odds = model.predict_log_odds(inputs)
        risks = to_risk(log_odds)
        variances = np.maximum(risks * (1 - risks), 1e-9)
        targets = log_odds + (labels - risks) / variances
        # Centering eliminates the unconstrained intercept from the constrained problem.
        center = variances @ inputs / variances.sum()
        weighted = (inputs - center) * np.sqrt(variances)[:, None]
        cholesky_factor = np.linalg.cholesky(weighted.T @ weighted + penalty * np.eye(len(center)))
        right_hand_side = weighted.T @ (targets * np.sqrt(variances)) + penalty * prior
        weights = nnls(
            cholesky_factor.T, np.linalg.solve(cholesky_factor, right_hand_side), maxiter=100 * len(center)
        )[0]
        proposal = LinearPredictor(weights, float(variances @ targets / variances.sum() - center @ weights))
        while (proposal_cost := compute_cost(proposal)) > model_cost + 1e-6:
            proposal = LinearPredictor(
                (proposal.weights + model.weights) / 2, (proposal.intercept + model.intercept) / 2
            )
        improvement, model, model_cost = model_cost - proposal_cost, proposal, proposal_cost
        if improvement < 1e-3:
            break
    return model
