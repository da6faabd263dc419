from collections.abc import Iterable

from wardcast.disclosure import SUPPRESSED, Policy, bound_union_size
from wardcast.metrics.confusion import CELLS
from wardcast.metrics.fairness import ATTRIBUTES, CRITERIA, DENOMINATOR_COUNT_COLUMNS
from wardcast.metrics.suppression import RowsByMetric
from wardcast.metrics.tables import Row
from wardcast.ml.ensemble_specs import ENSEMBLE
from wardcast.reporting.groups import get_groups
from wardcast.reporting.results import Results

TITLE = "Fairness"
# A whole percentage of a suppressed denominator of at least this size does not determine a count. Without
# this exemption, a few people of unknown sex would suppress every estimate for women.
MIN_EXEMPT_DENOMINATOR = 300
THRESHOLD_FREE_METRICS = ("auroc", "observed_expected", "calibration_slope")


def build_context(results: Results) -> Row | None:
    if not results.has_performance:
        return None
    overall = {row["metric"]: row for row in results.get_rows("metrics", model=ENSEMBLE, split=results.split)}
    attributes, single_group_attributes, small_group_counts = [], [], {}
    for attribute in ATTRIBUTES:
        groups, pool = get_groups(results, results.split, attribute)
        if len(groups) < 2:
            if pool and pool.group_count > 1:
                small_group_counts[attribute] = pool.group_count
            elif groups:
                single_group_attributes.append(attribute)
            continue
        protected_groups = suppress_groups(groups, overall, results.policy)
        unpooled_groups = {
            level: row for level, row in protected_groups.items() if not pool or level != pool.label
        }
        checks = results.get_rows(
            "fairness_checks", split=results.split, attribute=attribute, status="flagged"
        )
        gaps = results.get_rows("fairness_gaps", split=results.split, attribute=attribute)
        attributes.append(
            {
                "name": attribute,
                "groups": protected_groups,
                "pool": pool,
                "flagged_levels": {check["level"] for check in checks},
                "gaps": {gap["criterion"]: suppress_gap(gap, unpooled_groups) for gap in gaps},
            }
        )
    return {
        "attributes": attributes,
        "single_group_attributes": single_group_attributes,
        "small_group_counts": small_group_counts,
        "criteria": CRITERIA,
    }


def _get_person_counts(group: RowsByMetric) -> dict[str, int]:
    counts = {name: group["auroc"][name] for name in ("people", "event_people", "non_event_people")}
    counts |= {cell: group[cell]["cell_people"] for cell in CELLS}
    # A lower bound, since one person can have both a true and a false alert.
    overlap = counts["event_people"] + counts["non_event_people"] - counts["people"]
    return counts | {"flagged_people": bound_union_size([counts["tp"], counts["fp"]], overlap)}


def suppress_groups(
    groups: dict[str, RowsByMetric], overall: RowsByMetric, policy: Policy
) -> dict[str, RowsByMetric]:
    """Return each group's estimates after complementary suppression.

    The groups sum to `overall`, which is published, so a single suppressed group would be recoverable.
    """
    totals = _get_person_counts(overall)
    counts = {level: _get_person_counts(group) for level, group in groups.items()}

    def select_suppressed(names: tuple[str, ...], suppressed: Iterable[str] = ()) -> set[str]:
        partitions = {level: [group_counts[name] for name in names] for level, group_counts in counts.items()}
        return policy.select_suppressed(partitions, [totals[name] for name in names], suppressed)

    class_names = ("event_people", "non_event_people")
    size_suppressed = select_suppressed(("people",))
    class_suppressed = select_suppressed(class_names, size_suppressed)
    event_suppressed, non_event_suppressed = (
        select_suppressed(("tp", "fn"), class_suppressed),
        select_suppressed(("fp", "tn"), class_suppressed),
    )
    suppressed_by_metric = {
        "sensitivity": event_suppressed,
        "false_positive_rate": non_event_suppressed,
        "flag_rate": event_suppressed | non_event_suppressed,
        "ppv": event_suppressed | non_event_suppressed,
    }
    # A published AUROC implies that its group has at least `min_people` of each class, which narrows the
    # possible values of a small remainder.
    has_small_remainder = any(
        0 < sum(counts[level][name] for level in class_suppressed) < 2 * policy.min_people - 1
        for name in class_names
    )

    protected_groups = {}
    for level, group in groups.items():
        auroc_row = group["auroc"]
        row = {name: SUPPRESSED if level in size_suppressed else auroc_row[name] for name in ("n", "people")}
        row["events"] = SUPPRESSED if level in class_suppressed else auroc_row["events"]
        for name in THRESHOLD_FREE_METRICS:
            is_suppressed = policy.has_small_class(auroc_row) or (
                has_small_remainder and level in class_suppressed
            )
            row[name] = SUPPRESSED if is_suppressed else group[name]
        for name, suppressed_levels in suppressed_by_metric.items():
            is_exempt = (
                level in class_suppressed
                and not policy.is_small(*(counts[level][cell] for cell in CELLS))
                and counts[level][DENOMINATOR_COUNT_COLUMNS[name]] >= MIN_EXEMPT_DENOMINATOR
            )
            row[name] = SUPPRESSED if level in suppressed_levels and not is_exempt else group[name]
        protected_groups[level] = row
    return protected_groups


def suppress_gap(gap: Row, protected_groups: dict[str, RowsByMetric]) -> Row:
    """Return `gap`, without the values that would disclose a suppressed rate in `protected_groups`.

    The gap and the rate of one extreme group determine the rate of the other. The gap's confidence interval
    depends on every group.
    """
    rates = [[group[name] for name in CRITERIA[gap["criterion"]]] for group in protected_groups.values()]
    reported_count = sum(
        all(rate != SUPPRESSED and rate["value"] is not None for rate in group_rates) for group_rates in rates
    )
    if gap["gap"] is None or reported_count >= gap["group_count"]:
        return {"estimate": gap | {"value": gap["gap"]}}
    suppresses_extreme = any(
        gap[extreme] not in protected_groups or protected_groups[gap[extreme]][gap["metric"]] == SUPPRESSED
        for extreme in ("highest", "lowest")
    )
    return {"size": SUPPRESSED if suppresses_extreme else gap["gap"], "is_significant": gap["ci_low"] > 0}
