"""Builds the rows of the decisions table: errors, alert rates and net benefit at each risk threshold."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from wardcast.metrics.bootstrap import MetricArrays, Statistic, divide_or_nan
from wardcast.metrics.confusion import CELLS, compute_rates
from wardcast.metrics.estimates import make_metric_estimate
from wardcast.metrics.predictions import CumulativeConfusionCounter, Predictions
from wardcast.metrics.shareable_thresholds import select_shareable_thresholds
from wardcast.metrics.tables import ESTIMATE_COLUMNS, Columns, EvaluationData, Row
from wardcast.ml.arrays import Floats
from wardcast.ml.ensemble_specs import ENSEMBLE

COLUMNS: Columns = {
    "model": str,
    "threshold": float,
    "metric": str,
    **ESTIMATE_COLUMNS,
    "ensemble_value": float,
    "is_shareable": bool,
}
# In descending order. The step is 1%, and smaller below 1% for rare outcomes.
THRESHOLDS = np.r_[np.arange(99, 0, -1) / 100, np.arange(9, 0, -1) / 1000, np.arange(9, 0, -1) / 10000]
METRICS = (
    *CELLS, "sensitivity", "specificity", "ppv", "npv",
    "alerts_per_1000", "false_alerts_per_1000", "missed_per_1000", "net_benefit",
)  # fmt: skip


def make_threshold_statistic(predictions: Predictions) -> Statistic:
    """Return a statistic for METRICS, whose arrays have one row for each of THRESHOLDS."""
    counter = CumulativeConfusionCounter(predictions, THRESHOLDS)
    # Net benefit weights a false positive by the odds of the threshold (Vickers and Elkin, 2006).
    threshold_odds = (THRESHOLDS / (1 - THRESHOLDS))[:, None]

    def compute_statistic(weights: Floats) -> MetricArrays:
        tp, fp = counter(weights)
        tp, fp, events, non_events = tp[:-1], fp[:-1], tp[-1], fp[-1]
        cells = {"tp": tp, "fn": events - tp, "fp": fp, "tn": non_events - fp}
        net_benefit = divide_or_nan(tp - fp * threshold_odds, events + non_events)
        values = cells | compute_rates(cells) | {"net_benefit": net_benefit}
        return {metric: values[metric] for metric in METRICS}

    return compute_statistic


def build_rows(evaluation: EvaluationData) -> Iterator[Row]:
    bootstrap, frames = evaluation.bootstrap, evaluation.frames_by_model
    samples = {model: evaluation.make_predictions(frame) for model, frame in frames.items()}
    ensemble_frame, ensemble_sample = frames[ENSEMBLE], samples[ENSEMBLE]
    default_strategies = {
        "treat_all": replace(ensemble_sample, risks=np.ones(len(ensemble_sample))),
        "treat_none": replace(ensemble_sample, risks=np.zeros(len(ensemble_sample))),
    }
    samples |= default_strategies
    statistics = [make_threshold_statistic(sample) for sample in samples.values()]
    for model, statistic, replicates in zip(
        samples, statistics, bootstrap.compute_replicates(statistics), strict=True
    ):
        model_values = bootstrap.compute_point_estimates(statistic)
        sample, episodes = samples[model], frames.get(model, ensemble_frame)["episode"]
        paired_sample = ensemble_sample.take(ensemble_frame["episode"].isin(episodes).to_numpy())
        ensemble_values = bootstrap.compute_point_estimates(make_threshold_statistic(paired_sample))
        shareable_thresholds = select_shareable_thresholds(sample, THRESHOLDS[::-1].tolist())
        common_columns = {"model": model, **sample.get_counts()}
        for index, threshold in enumerate(THRESHOLDS):
            values = {metric: model_values[metric][index] for metric in METRICS}
            row = common_columns | {
                "threshold": threshold,
                "is_shareable": model in default_strategies or threshold in shareable_thresholds,
            }
            for metric in ("net_benefit",) if model in default_strategies else METRICS:
                estimate = vars(make_metric_estimate(metric, values, replicates[metric][index]))
                yield row | {"metric": metric, "ensemble_value": ensemble_values[metric][index]} | estimate
