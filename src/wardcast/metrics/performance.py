"""Builds the rows of the metric tables: per split, as differences from the ensemble, and per fold."""

from collections.abc import Iterator
from math import isfinite

from wardcast.metrics.estimates import get_null_reason
from wardcast.metrics.evaluation import MetricResults, compute_metrics, get_metric_counts, make_full_statistic
from wardcast.metrics.tables import METRIC_ESTIMATE_COLUMNS, Columns, EvaluationData, Row
from wardcast.ml.ensemble_specs import ENSEMBLE

COLUMNS: Columns = {
    "model": str,
    "metric": str,
    "is_difference": bool,
    "ensemble_value": float,
    **METRIC_ESTIMATE_COLUMNS,
}
FOLD_COLUMNS: Columns = {"model": str, "fold": int, "metric": str, **METRIC_ESTIMATE_COLUMNS}
DIFFERENCE_METRICS = (
    "auroc", "average_precision", "mcc_f1", "brier", "ici", "accuracy", "balanced_accuracy", "f1", "mcc",
    "sensitivity", "specificity", "ppv", "npv",
)  # fmt: skip


def build_metric_row(result: MetricResults, metric: str) -> Row:
    estimate = result.estimate_metric(metric)
    return {"metric": metric} | get_metric_counts(result.counts, metric) | vars(estimate)


def build_rows(evaluation: EvaluationData) -> Iterator[Row]:
    """Yield each model's metrics, and the ensemble's minus the model's on the episodes that it scored."""
    ensemble_frame = evaluation.frames_by_model[ENSEMBLE]
    # The key (model, False) has the model's rows. (model, True) has the ensemble's rows for those episodes.
    frames = {(model, False): frame for model, frame in evaluation.frames_by_model.items()} | {
        (model, True): ensemble_frame[ensemble_frame["episode"].isin(frame["episode"])]
        for model, frame in evaluation.frames_by_model.items()
        if len(frame) < len(ensemble_frame)
    }
    samples = [evaluation.make_predictions(frame) for frame in frames.values()]
    results = dict(zip(frames, compute_metrics(samples, evaluation.bootstrap), strict=True))

    for model in evaluation.frames_by_model:
        model_result = results[model, False]
        for metric in model_result.values:
            yield {"model": model, "is_difference": False} | build_metric_row(model_result, metric)
        ensemble_result = results.get((model, True), results[ENSEMBLE, False])
        for metric in DIFFERENCE_METRICS if model != ENSEMBLE else ():
            yield vars(ensemble_result.estimate_difference(model_result, metric)) | {
                "model": model,
                "metric": metric,
                "is_difference": True,
                "ensemble_value": ensemble_result.values[metric],
                **model_result.counts,
            }


def build_fold_rows(evaluation: EvaluationData) -> Iterator[Row]:
    """Yield each model's metrics per fold.

    Only the ensemble has bootstrap intervals. For other models, the variation between folds is sufficient.
    """
    for model, frame in evaluation.frames_by_model.items():
        samples = {fold: evaluation.make_predictions(group) for fold, group in frame.groupby("fold")}
        if model == ENSEMBLE:
            results = compute_metrics(list(samples.values()), evaluation.bootstrap)
            for fold, result in zip(samples, results, strict=True):
                for metric in result.values:
                    yield {"model": model, "fold": fold} | build_metric_row(result, metric)
            continue
        for fold, sample in samples.items():
            values = evaluation.bootstrap.compute_point_estimates(make_full_statistic(sample, True))
            counts = sample.get_counts()
            for metric, value in values.items():
                reason = None if isfinite(value) else get_null_reason(metric, values)
                row = {"model": model, "fold": fold, "metric": metric, "value": value, "reason": reason}
                yield row | get_metric_counts(counts, metric)
