"""Small counts are suppressed, and cannot be derived from the published values."""

from itertools import combinations
from types import SimpleNamespace

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from jinja2 import Environment

from harness import ROOT
from metrics_samples import build_evaluation_table, make_held_out_frame, make_predictions, simulate_risks
from wardcast.disclosure import MIN_PEOPLE, SHAREABLE, SUPPRESSED
from wardcast.metrics import calibration_curves, fairness, performance
from wardcast.metrics.confusion import CELLS
from wardcast.metrics.shareable_thresholds import select_band_edges, select_shareable_thresholds
from wardcast.metrics.suppression import suppress_small_counts
from wardcast.reporting.html import get_file_name
from wardcast.reporting.sections.agreement import count_unrated_episodes
from wardcast.reporting.sections.cohort import suppress_quartiles
from wardcast.reporting.sections.fairness import suppress_gap, suppress_groups

is_small = SHAREABLE.is_small
deterministic_settings = settings(derandomize=True, deadline=None, max_examples=200)
cell_counts = st.one_of(st.integers(0, 14), st.integers(0, 300))
DISCLOSED_CELL_SUMS = {
    "n": [CELLS],
    "events": [("tp", "fn"), ("fp", "tn")],
    "sensitivity": [("tp",), ("fn",)],
    "false_positive_rate": [("fp",), ("tn",)],
    "ppv": [(cell,) for cell in CELLS],
    "flag_rate": [(cell,) for cell in CELLS],
}


def build_group_rows(cells):
    """Return the rows of a group in which each person has one episode."""
    row = {"n": sum(cells), "events": sum(cells[:2]), "value": 0.5}
    row |= {"people": sum(cells), "event_people": sum(cells[:2]), "non_event_people": sum(cells[2:])}
    rates = dict.fromkeys(
        [*list(DISCLOSED_CELL_SUMS)[2:], "auroc", "observed_expected", "calibration_slope"], row
    )
    return rates | {
        name: {"value": count, "cell_people": count} for name, count in zip(CELLS, cells, strict=True)
    }


def suppress_with_totals(groups):
    overall = build_group_rows([sum(group[cell]["value"] for group in groups.values()) for cell in CELLS])
    return suppress_groups(groups, overall, SHAREABLE)


def test_round_count_suppresses_1_to_10_and_rounds_to_the_nearest_20():
    rounded = [SHAREABLE.round_count(count) for count in (0, 1, 10, 11, 29, 30)]
    assert rounded == [0, SUPPRESSED, SUPPRESSED, 20, 20, 40]
    assert SHAREABLE.round_count(236, person_count=10) == SUPPRESSED


@deterministic_settings
@given(st.lists(st.sets(st.integers(0, 30), max_size=25), min_size=2, max_size=5))
def test_union_of_suppressed_overlapping_partitions_is_not_small(partitions):
    counts = {str(index): [len(partition)] for index, partition in enumerate(partitions)}
    suppressed = SHAREABLE.select_suppressed(counts, [len(set().union(*partitions))])
    assert len(suppressed) == len(partitions) or not is_small(
        len(set().union(*(partitions[int(name)] for name in suppressed)))
    )
    assert all(name in suppressed for name, [count] in counts.items() if is_small(count))


def test_group_of_10_people_with_many_episodes_is_suppressed_and_has_no_p_value():
    labels, risks = simulate_risks(1000)
    # The first 236 episodes are of 10 people, for whom the risks are far too low.
    person_ids = np.where(np.arange(1000) < 236, np.arange(1000) % 10, np.arange(1000))
    labels[:236], risks[:236] = np.arange(236) % 3 == 0, risks[:236] / 20
    frame = make_held_out_frame(
        labels, risks, person_id=person_ids, site=np.where(person_ids < 10, "renal", "other")
    )
    rows = build_evaluation_table(frame, fairness.COLUMNS, fairness.build_rows).query("attribute == 'site'")
    assert rows.query("kind == 'contrast'")["p_value"].isna().all()
    assert rows.query("kind == 'gap'")["value"].isna().all()
    assert rows.query("kind == 'pooled'")[["n", "people"]].drop_duplicates().to_numpy().tolist() == [
        [236, 10]
    ]

    metrics = build_evaluation_table(frame[:236], performance.COLUMNS, performance.build_rows).to_dict(
        "records"
    )
    assert set(suppress_small_counts({row["metric"]: row for row in metrics}, SHAREABLE).values()) == {
        SUPPRESSED
    }


@deterministic_settings
@given(st.lists(st.tuples(cell_counts, cell_counts, cell_counts, cell_counts), min_size=2, max_size=6))
def test_published_group_values_disclose_no_small_count_directly_or_by_subtraction(table):
    groups = {str(index): build_group_rows(cells) for index, cells in enumerate(table)}
    published = suppress_with_totals(groups)
    for name, cell_sums in DISCLOSED_CELL_SUMS.items():
        published_levels = [level for level in groups if published[level][name] != SUPPRESSED]
        for cells in cell_sums:
            counts_by_level = {
                level: sum(group[cell]["value"] for cell in cells) for level, group in groups.items()
            }
            assert not is_small(*(counts_by_level[level] for level in published_levels))
            # A rate discloses a count only with its denominator.
            levels_with_denominator = [
                level for level in published_levels if name == "n" or published[level]["events"] != SUPPRESSED
            ]
            assert not levels_with_denominator or not is_small(
                sum(counts_by_level.values())
                - sum(counts_by_level[level] for level in levels_with_denominator)
            )


def test_complementary_suppression_exempts_rates_with_large_denominators():
    table = {"male": (400, 200, 450, 3400), "female": (100, 50, 400, 2500), "unknown": (1, 0, 1, 6)}
    published = suppress_with_totals({level: build_group_rows(cells) for level, cells in table.items()})
    assert {name for name, value in published["female"].items() if value == SUPPRESSED} == {
        "n",
        "people",
        "events",
        "sensitivity",
    }
    assert all(value == SUPPRESSED for value in published["unknown"].values())


def test_small_confusion_cell_suppresses_only_dependent_rates_and_gaps():
    table = {"large": (90, 60, 80, 900), "medium": (30, 20, 30, 300), "small": (20, 4, 20, 100)}
    published = suppress_with_totals({level: build_group_rows(cells) for level, cells in table.items()})
    suppressed = {
        level: {name for name, value in row.items() if value == SUPPRESSED}
        for level, row in published.items()
    }
    assert suppressed == {"large": set()} | {
        level: {"sensitivity", "ppv", "flag_rate"} for level in ("medium", "small")
    }
    gap = {"gap": 0.2, "ci_low": 0, "highest": "small", "lowest": "large", "group_count": 3}
    opportunity_gap = gap | {"criterion": "equal_opportunity", "metric": "sensitivity"}
    assert suppress_gap(opportunity_gap, published) == {"size": SUPPRESSED, "is_significant": False}
    odds_gap = gap | {"criterion": "equalised_odds", "metric": "false_positive_rate"}
    assert suppress_gap(odds_gap, published) == {"size": 0.2, "is_significant": False}
    unsuppressed = suppress_with_totals(dict.fromkeys(table, build_group_rows(table["large"])))
    assert suppress_gap(odds_gap, unsuppressed)["estimate"]["ci_low"] == 0


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.integers(0, 1000), st.sampled_from([1, 8]))
def test_no_two_shareable_thresholds_differ_by_a_small_person_count(seed, episodes_per_person):
    labels, risks = (array.repeat(episodes_per_person) for array in simulate_risks(400, seed))
    sample = make_predictions(labels, risks, np.arange(400).repeat(episodes_per_person))
    thresholds = select_shareable_thresholds(sample, (np.arange(1, 100) / 100).tolist())
    assert thresholds >= set(select_band_edges(sample)[1:-1]) and len(thresholds) > 1
    # The alert threshold is 0.3.
    for low, high in combinations(sorted({0, 0.3, np.inf, *thresholds}), 2):
        is_between = (risks >= low) & (risks < high)
        counts = [len(set(sample.person_indexes[is_between & (labels == label)])) for label in (0, 1)]
        assert not is_small(*counts) or {low, high} <= {0, 0.3, np.inf}


def test_quantile_with_a_small_person_count_beyond_it_is_suppressed():
    published = [
        suppress_quartiles({"people": count, "q1": 1, "q3": 3}, SHAREABLE) for count in (20, 21, 40, 41)
    ]
    assert published[0] == SUPPRESSED and [row["q3"] for row in published[1:]] == [None, None, 3]


def test_smoothed_calibration_curve_ends_at_the_11th_highest_person():
    labels, risks = simulate_risks(300)
    risks[:30], person_ids = 0.99, np.maximum(np.arange(300), 29)
    rows = build_evaluation_table(
        make_held_out_frame(labels, risks, person_id=person_ids),
        calibration_curves.COLUMNS,
        calibration_curves.build_rows,
    )
    max_risk = rows.query("kind == 'smooth'")["risk"].max()
    assert len(set(person_ids[risks >= max_risk - 1e-12])) == 11


def test_file_name_percent_encodes_reserved_characters():
    assert get_file_name("mortality_48h") == "mortality_48h.html"
    assert get_file_name("../St Mary's <b>") == "..%2FSt Mary's %3Cb%3E.html"
    assert get_file_name("a/b") != get_file_name("a%2Fb")


def test_unrated_counts_are_the_differences_from_the_cohort_totals():
    cohort = SimpleNamespace(
        split="cv", get_rows=lambda *_, **__: [{"n": 1000, "events": 100, "remaining": 852}]
    )
    cells = {("0", "0"): 700, ("0", "1"): 37, ("1", "0"): 50, ("1", "1"): 60}
    counts = [
        {"rater": "Ada", "other_rater": "label", "rating": rating, "other_rating": label, "n": n}
        for (rating, label), n in cells.items()
    ]
    assert sorted(count_unrated_episodes(cohort, {847}, counts)) == [3, 5, 150, 153]


def test_sql_and_python_define_the_same_min_people():
    template = Environment().from_string(
        (ROOT / "macros/evaluation/disclosure.sql").read_text(), {"return": str}
    )
    assert int(template.module.get_min_people()) == MIN_PEOPLE
