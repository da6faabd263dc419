"""Calibration statistics, from logistic regressions of the outcome on the log odds of the risk."""

import numpy as np
from scipy.special import expit

from wardcast.metrics.bootstrap import MetricArrays, Statistic, WeightedCounter, divide_or_nan
from wardcast.metrics.predictions import Predictions
from wardcast.ml.arrays import Floats, to_log_odds

# No slope is estimated for log odds with a lower standard deviation, such as those of per-fold prevalences.
MIN_LOG_ODDS_STD = 0.05
KNOT_QUANTILES = (0.05, 0.35, 0.65, 0.95)
# Keeps the coefficients finite when a resample is completely separated.
RIDGE_PENALTY = 1e-6


def make_mean_error_statistic(predictions: Predictions) -> Statistic:
    """Return a statistic for the Brier score and the ratio of observed to expected events."""
    single_bin = np.zeros(len(predictions), dtype=int)
    count_by_label = predictions.make_counter(predictions.is_event.astype(int), 2)
    sum_risks = predictions.make_counter(single_bin, 1, predictions.risks)
    sum_squared_errors = predictions.make_counter(
        single_bin, 1, (predictions.risks - predictions.is_event) ** 2
    )

    def compute_statistic(weights: Floats) -> MetricArrays:
        non_events, events = count_by_label(weights)
        return {
            "brier": divide_or_nan(sum_squared_errors(weights)[0], events + non_events),
            "observed_expected": divide_or_nan(events, sum_risks(weights)[0]),
        }

    return compute_statistic


class Regression:
    """A logistic regression by Newton's method, vectorized over resamples.

    The constructor fits the original sample. Its coefficients are the initial values of every later fit.
    """

    def __init__(self, design: Floats, offset: Floats, events: Floats, totals: Floats) -> None:
        self.design, self.offset = design, offset[:, None]
        self.outer_products = design[:, :, None] * design[:, None, :]
        self.coefficients: Floats = np.zeros((design.shape[1], 1))
        self.coefficients = self.fit(events, totals)

    def predict_risks(self, coefficients: Floats) -> Floats:
        return np.asarray(expit(self.offset + np.einsum("np,pr->nr", self.design, coefficients)))

    def fit(self, events: Floats, totals: Floats) -> Floats:
        """Return the coefficients, with one column for each column of `events` and `totals`."""
        coefficients = np.repeat(self.coefficients, events.shape[1], axis=1)
        unconverged = np.arange(events.shape[1])
        # The error of Newton's method is about the square of its last step. Resamples, which are float32,
        # need less precision than the point estimate.
        tolerance = 1e-5 if events.dtype == np.float64 else 3e-2
        for _ in range(100):
            risks = self.predict_risks(coefficients[:, unconverged])
            expected = totals[:, unconverged] * risks
            gradient = np.einsum("np,nr->rp", self.design, events[:, unconverged] - expected)
            hessian = np.einsum("npq,nr->rpq", self.outer_products, expected * (1 - risks))
            step = np.linalg.solve(
                hessian + RIDGE_PENALTY * np.eye(len(coefficients)),
                (gradient - RIDGE_PENALTY * coefficients[:, unconverged].T)[..., None],
            )[..., 0].T
            # A step damped by log1p(step_norm) / step_norm never decreases the likelihood.
            step_norm = np.abs(np.einsum("np,pr->nr", self.design, step)).max(axis=0) + 1e-12
            coefficients[:, unconverged] += step * np.log1p(step_norm) / step_norm
            unconverged = unconverged[step_norm > tolerance]
            if not len(unconverged):
                break
        return coefficients


class Calibration:
    """Builds calibration statistics from episode counts at nodes, which are the distinct log odds.

    If there are more than `max_nodes`, a grid of at most that size replaces them, and each episode's weight
    is split linearly between the two nearest nodes.
    """

    def __init__(self, predictions: Predictions, max_nodes: int | None = None) -> None:
        self.predictions = predictions
        self.log_odds = to_log_odds(predictions.risks)
        self.has_variance = bool(self.log_odds.std() >= MIN_LOG_ODDS_STD)
        self.nodes = np.unique(self.log_odds)
        if max_nodes and len(self.nodes) > max_nodes:
            # Quantiles cover the dense region of the distribution. Evenly spaced nodes cover its tails.
            levels = np.linspace(0, 1, max_nodes // 2)
            self.nodes = np.union1d(np.quantile(self.nodes, levels), np.quantile(self.nodes[[0, -1]], levels))
        positions = np.interp(self.log_odds, self.nodes, np.arange(len(self.nodes)))
        self.counter = WeightedCounter(
            2 * np.r_[np.floor(positions), np.ceil(positions)].astype(int) + np.tile(predictions.is_event, 2),
            np.tile(predictions.person_indexes, 2),
            (2 * len(self.nodes), predictions.population_size),
            np.r_[1 - positions % 1, positions % 1],
        )

    def count_by_node(self, weights: Floats) -> tuple[Floats, Floats]:
        """Return the weighted counts of events and of all episodes at each node."""
        counts = self.counter(weights).reshape(len(self.nodes), 2, -1)
        return counts[:, 1], counts.sum(axis=1)

    def fit_regression(self, design: Floats, offset: Floats) -> Regression:
        return Regression(design, offset, *self.count_by_node(np.ones((self.predictions.population_size, 1))))

    def make_linear_statistic(self) -> Statistic:
        """Return a statistic for the intercept (slope fixed at 1) and the slope (intercept estimated)."""
        ones = np.ones((len(self.nodes), 1))
        intercept_model = self.fit_regression(ones, self.nodes)
        slope_model = self.fit_regression(np.c_[ones, self.nodes], 0 * self.nodes)
        has_slope = self.has_variance and self.has_class_overlap()

        def compute_statistic(weights: Floats) -> MetricArrays:
            events, totals = self.count_by_node(weights)
            has_both_classes = events.any(axis=0) & (totals > events).any(axis=0)
            intercepts = intercept_model.fit(events, totals)[0]
            slopes = slope_model.fit(events, totals)[1] if has_slope else 0
            return {
                "calibration_intercept": np.where(has_both_classes, intercepts, np.nan),
                "calibration_slope": np.where(has_both_classes & has_slope, slopes, np.nan),
            }

        return compute_statistic

    def make_spline_statistic(self, query_risks: Floats | None = None) -> Statistic:
        """Return a statistic for the smoothed event rate at `query_risks`, or for the ICI if that is None.

        The integrated calibration index (ICI) is the mean absolute difference of smoothed rate and risk.
        """
        spline_model = self.fit_regression(self.compute_spline_basis(self.nodes), 0 * self.nodes)
        query_basis = None if query_risks is None else self.compute_spline_basis(to_log_odds(query_risks))

        def compute_statistic(weights: Floats) -> MetricArrays:
            events, totals = self.count_by_node(weights)
            nan_mask = np.where(events.any(axis=0) & (totals > events).any(axis=0), 1, np.nan)
            coefficients = spline_model.fit(events, totals)
            if query_basis is not None:
                return {"observed": nan_mask * expit(np.einsum("np,pr->nr", query_basis, coefficients))}
            errors = np.abs(spline_model.predict_risks(coefficients) - expit(self.nodes)[:, None])
            return {"ici": nan_mask * divide_or_nan((totals * errors).sum(axis=0), totals.sum(axis=0))}

        return compute_statistic

    def has_class_overlap(self) -> bool:
        """Return whether both classes occur and the log odds do not separate them."""
        is_event = self.predictions.is_event
        events, non_events = self.log_odds[is_event], self.log_odds[~is_event]
        return bool(
            len(events)
            and len(non_events)
            and events.min() < non_events.max()
            and non_events.min() < events.max()
        )

    def compute_spline_basis(self, log_odds: Floats) -> Floats:
        """Return the basis of a natural cubic spline at `log_odds`, with Harrell's four knots."""
        if not self.has_variance:
            return np.ones((len(log_odds), 1))
        knots = np.unique(np.quantile(self.log_odds, KNOT_QUANTILES))
        truncated_cubes = np.maximum(log_odds[:, None] - knots, 0) ** 3
        differences = (truncated_cubes[:, :-1] - truncated_cubes[:, -1:]) / (knots[-1] - knots[:-1])
        nonlinear_terms = (differences[:, :-1] - differences[:, -1:]) / (knots[-1] - knots[0])
        return np.column_stack([np.ones(len(log_odds)), log_odds, nonlinear_terms])
