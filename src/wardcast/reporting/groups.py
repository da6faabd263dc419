"""Lists the groups of a fairness attribute for a report, with the small groups pooled."""

from dataclasses import dataclass

from wardcast.disclosure import INTERNAL
from wardcast.metrics.fairness import is_large_group
from wardcast.metrics.suppression import RowsByMetric
from wardcast.reporting.results import Results

MAX_NAMED_LEVELS = 6


@dataclass(frozen=True)
class PooledGroup:
    label: str
    group_count: int


def get_groups(
    results: Results, split: str | None, attribute: str
) -> tuple[dict[str, RowsByMetric], PooledGroup | None]:
    """Return each group's rows by metric, not yet suppressed, and the last group's pool, if any."""
    groups: dict[str, RowsByMetric] = {}
    for row in results.get_rows("fairness", split=split, attribute=attribute):
        groups.setdefault(row["level"], {})[row["metric"]] = row
    pooled_rows = {
        row["metric"]: row for row in results.get_rows("fairness_pooled", split=split, attribute=attribute)
    }
    if not pooled_rows or results.policy == INTERNAL:
        return groups, None

    small_groups = {
        level: group["auroc"] for level, group in groups.items() if not is_large_group(group["auroc"])
    }
    # The name of a group with a small person count is suppressed.
    names = [
        level.replace("_", " ")
        for level, row in small_groups.items()
        if not results.policy.is_small(row["people"])
    ]
    if not 0 < len(names) <= MAX_NAMED_LEVELS:
        names = []
    if unnamed_count := len(small_groups) - len(names):
        names.append(f"{unnamed_count} small group{'s' * (unnamed_count > 1)}")
    label = ", ".join(names) + " (pooled)" * (len(small_groups) > 1)
    large_groups = {level: group for level, group in groups.items() if level not in small_groups}
    while label in large_groups:
        label += " "
    return large_groups | {label: pooled_rows}, PooledGroup(label, len(small_groups))
