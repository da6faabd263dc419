"""Builds the rows of the calibration table: observed event rates by risk band, and on a spline."""

from collections.abc import Iterator

import numpy as np

from wardcast.disclosure import find_extremes
from wardcast.metrics.bootstrap import MetricArrays, divide_or_nan
from wardcast.metrics.calibration import Calibration
from wardcast.metrics.estimates import make_percentile_estimate, make_proportion_estimate
from wardcast.metrics.evaluation import MAX_RESAMPLE_NODES
from wardcast.metrics.predictions import Predictions
from wardcast.metrics.shareable_thresholds import select_band_edges
from wardcast.metrics.tables import ESTIMATE_COLUMNS, Columns, EvaluationData, Row
from wardcast.ml.arrays import Floats

COLUMNS: Columns = {
    "model": str,
    "kind": str,
    "risk": float,
    "risk_from": float,
    "risk_to": float,
    **ESTIMATE_COLUMNS,
}
CURVE_POINT_COUNT = 41


def build_band_rows(predictions: Predictions, evaluation: EvaluationData) -> Iterator[Row]:
    edges = select_band_edges(predictions)
    band_indexes = np.searchsorted(edges[1:-1], predictions.risks, side="right")
    counter = predictions.make_counter(2 * band_indexes + predictions.is_event, 2 * (len(edges) - 1))

    def compute_event_rates(weights: Floats) -> MetricArrays:
        counts = counter(weights)
        return {"observed": divide_or_nan(counts[1::2], counts[::2] + counts[1::2])}

    [all_replicates] = evaluation.bootstrap.compute_replicates([compute_event_rates])
    for index, replicates in enumerate(all_replicates["observed"]):
        band = predictions.take(band_indexes == index)
        yield vars(make_proportion_estimate(band.event_count / len(band), replicates, len(band), "")) | {
            "kind": "band",
            "risk": band.risks.mean(),
            "risk_from": edges[index],
            "risk_to": edges[index + 1],
            **band.get_counts(),
        }


def build_spline_rows(predictions: Predictions, evaluation: EvaluationData) -> Iterator[Row]:
    """Yield points from the 1st to the 99th percentile of risk, leaving MIN_PEOPLE people in each tail."""
    calibration = Calibration(predictions)
    lowest_risks, highest_risks = find_extremes(predictions.risks, predictions.person_indexes)
    min_risk = max(np.quantile(predictions.risks, 0.01), lowest_risks[-1])
    max_risk = min(np.quantile(predictions.risks, 0.99), highest_risks[-1])
    if not calibration.has_variance or min_risk >= max_risk:
        return
    risks = np.unique(min_risk + (max_risk - min_risk) * np.linspace(0, 1, CURVE_POINT_COUNT) ** 2)
    exact_statistic = calibration.make_spline_statistic(risks)
    approximate_statistic = Calibration(predictions, MAX_RESAMPLE_NODES).make_spline_statistic(risks)
    observed_rates = evaluation.bootstrap.compute_point_estimates(exact_statistic)["observed"]
    [all_replicates] = evaluation.bootstrap.compute_replicates([approximate_statistic])
    common_columns = {"kind": "smooth", **predictions.get_counts()}
    reason = "only events" if predictions.event_count else "no events"
    for risk, rate, replicates in zip(risks, observed_rates, all_replicates["observed"], strict=True):
        yield common_columns | {"risk": risk} | vars(make_percentile_estimate(rate, replicates, reason))


def build_rows(evaluation: EvaluationData) -> Iterator[Row]:
    for model, frame in evaluation.frames_by_model.items():
        predictions = evaluation.make_predictions(frame)
        for row in (*build_band_rows(predictions, evaluation), *build_spline_rows(predictions, evaluation)):
            yield row | {"model": model}
