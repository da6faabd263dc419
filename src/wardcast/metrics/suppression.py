"""Suppresses the metrics of one model from which a small count could be recovered."""

from typing import Any

from wardcast.disclosure import SUPPRESSED, Policy
from wardcast.metrics.confusion import CELLS, RATES
from wardcast.metrics.tables import Row

# Maps a metric name to its row, or to SUPPRESSED.
type RowsByMetric = dict[str, Any]

CONFUSION_METRICS = {*CELLS, *RATES, "balanced_accuracy", "f1", "mcc"}


def suppress_small_counts(rows: dict[str, Row], policy: Policy) -> RowsByMetric:
    """Return one model's `rows`, with SUPPRESSED in place of those that `policy` does not allow.

    A small class suppresses every metric. A small confusion cell suppresses all CONFUSION_METRICS, because
    any of them could be used to recover it.
    """
    if not rows or policy.has_small_class(rows["auroc"]):
        return dict.fromkeys(rows, SUPPRESSED)
    has_small_cell = policy.is_small(*(rows[cell]["cell_people"] or 0 for cell in CELLS))
    return {
        name: SUPPRESSED if has_small_cell and name in CONFUSION_METRICS else row
        for name, row in rows.items()
    }
