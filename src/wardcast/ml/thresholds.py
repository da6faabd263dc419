"""Selects the decision threshold. An episode is flagged if its risk is at least the threshold."""

import numpy as np

from wardcast.config import ThresholdRule
from wardcast.ml.arrays import Floats, Integers


def choose_threshold(rule: ThresholdRule | None, risks: Floats, labels: Integers) -> float:
    """Return the threshold that satisfies `rule`, or the optimum of the MCC-F1 curve if `rule` is None."""
    if rule and rule.risk is not None:
        return float(rule.risk)
    negated_risks, threshold_indexes = np.unique(-risks, return_inverse=True)
    thresholds = -negated_risks
    flagged_counts = np.cumsum(np.bincount(threshold_indexes)).astype(np.float64)
    true_positives = np.cumsum(np.bincount(threshold_indexes, labels))
    row_count, event_count = flagged_counts[-1], true_positives[-1]

    if rule and rule.sensitivity is not None:
        return float(thresholds[np.argmax(true_positives / event_count >= rule.sensitivity)])
    if rule and rule.alerts_per_1000 is not None:
        within_budget = thresholds[1000 * flagged_counts <= rule.alerts_per_1000 * row_count]
        # If the ties at the highest risk alone exceed `alerts_per_1000`, no episode is flagged.
        return float(within_budget[-1] if len(within_budget) else np.nextafter(thresholds[0], 2))

    f1 = 2 * true_positives / (flagged_counts + event_count)
    mcc_denominator = np.sqrt(
        flagged_counts * (row_count - flagged_counts) * event_count * (row_count - event_count)
    )
    mcc = (true_positives * row_count - flagged_counts * event_count) / np.maximum(mcc_denominator, 1)
    # The lowest threshold flags every episode, so its MCC is undefined and it is excluded.
    distances = np.hypot(1 - f1, (1 - mcc) / 2)[: max(len(thresholds) - 1, 1)]
    return float(thresholds[np.argmin(distances)])
