from collections import Counter
from collections.abc import Iterator

from wardcast.disclosure import SUPPRESSED, Policy
from wardcast.metrics.tables import Row
from wardcast.ml.ensemble_specs import ENSEMBLE
from wardcast.reporting.results import Results

TITLE = "Agreement on the label"
# If the contingency table has a small cell, only statistics with these suffixes are shown, without
# denominators.
CHANCE_CORRECTED_SUFFIXES = ("kappa", "alpha", "ac1")


def build_context(results: Results) -> Row | None:
    rating_sets = [describe_rating_set(results, name) for name in sorted(results.settings["agreement"])]
    return {"rating_sets": rating_sets} if rating_sets else None


def describe_rating_set(results: Results, name: str) -> Row:
    rows = results.get_rows("agreement", ratings=name)
    pairs = sorted({(row["rater"], row["other_rater"]) for row in rows if row["rater"]})
    # Raters are numbered, because their names are personal data.
    raters = sorted({rater for pair in pairs for rater in pair} - {"label"})
    rater_labels = {rater: f"Rater {number}" for number, rater in enumerate(raters, start=1)} | {
        "label": "this study’s label"
    }
    if other_study := results.settings["agreement"][name]["study"]:
        rater_labels[other_study] = f"the label of {other_study}"

    count_rows = results.get_rows("agreement_counts", ratings=name)
    episode_counts = {row["n"] for row in rows}
    # Pairs share raters, so one pair's table would help to reconstruct another's.
    suppresses_counts = results.policy.is_small(
        *(row["people"] for row in (*count_rows, *rows)),
        *(first["people"] - second["people"] for first in rows for second in rows),
        *(first - second for first in episode_counts for second in episode_counts),
        *count_unrated_episodes(results, episode_counts, count_rows),
        *count_unrated_people(results, {row["people"] for row in rows}),
    )
    panels = [
        {
            "raters": [rater_labels[rater] for rater in pair if rater],
            "statistics": [
                describe_statistic(row, suppresses_counts, results.policy)
                for row in rows
                if (row["rater"], row["other_rater"]) == pair
                # The name of a rare category can identify a patient.
                and not (suppresses_counts and row["statistic"] == "specific_agreement")
            ],
            "contingency_table": {
                (row["rating"], row["other_rating"]): row["n"]
                for row in count_rows
                if (row["rater"], row["other_rater"]) == pair and not suppresses_counts
            },
        }
        for pair in [(None, None), *pairs]
    ]
    levels = results.settings["agreement"][name]["levels"] or sorted(
        {row[column] for row in count_rows for column in ("rating", "other_rating")}
    )
    return {
        "name": name,
        "panels": panels,
        "suppresses_counts": suppresses_counts,
        "levels": [str(level) for level in levels],
    }


def count_unrated_episodes(
    results: Results, episode_counts: set[int], count_rows: list[Row]
) -> Iterator[int]:
    """Yield the unrated episode, event and non-event counts that subtraction from the cohort discloses."""
    label_counts: Counter[tuple[str, str]] = Counter()
    for row in count_rows:
        if row["rater"] == "label":
            label_counts[row["other_rater"], row["rating"]] += row["n"]
        elif row["other_rater"] == "label":
            label_counts[row["rater"], row["other_rating"]] += row["n"]
    yield from (step["remaining"] - size for step in results.get_rows("attrition") for size in episode_counts)
    for cohort in results.get_rows("metrics", model=ENSEMBLE, split=results.split, metric="auroc"):
        yield from (cohort["n"] - size for size in episode_counts)
        totals = {"1": cohort["events"], "0": cohort["n"] - cohort["events"]}
        yield from (totals[label] - n for (_, label), n in label_counts.items() if label in totals)


def count_unrated_people(results: Results, person_counts: set[int]) -> list[int]:
    totals = [step["remaining_people"] for step in results.get_rows("attrition")]
    return [total - count for total in totals for count in person_counts]


def describe_statistic(row: Row, suppresses_counts: bool, policy: Policy) -> Row:
    is_proportion = row["scale"] != "continuous" and not row["statistic"].endswith(CHANCE_CORRECTED_SUFFIXES)
    return {
        "name": row["statistic"],
        "category": row["category"] if row["statistic"] == "specific_agreement" else None,
        "estimate": SUPPRESSED
        if policy.is_small(row["people"]) or (suppresses_counts and is_proportion)
        else row,
        "n": SUPPRESSED if suppresses_counts else row["n"],
    }
