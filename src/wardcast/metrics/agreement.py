"""Builds the rows of the agreement table, for all raters together and for each pair of raters."""

from collections.abc import Callable, Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from wardcast.disclosure import count_people
from wardcast.metrics import coefficients
from wardcast.metrics.bootstrap import MetricArrays
from wardcast.metrics.estimates import make_percentile_estimate
from wardcast.metrics.tables import Columns, Relation, Row, StudyMetadata
from wardcast.ml.arrays import Floats, Integers

COLUMNS: Columns = {
    "ratings": str, "scale": str, "rater": str, "other_rater": str, "statistic": str, "category": str,
    "value": float, "ci_low": float, "ci_high": float, "n": int, "people": int, "reason": str,
}  # fmt: skip

# The key is (statistic name, category). The category is None unless the statistic is specific to one.
type Coefficients = dict[tuple[str, str | None], float]
BINARY_AGREEMENT_NAMES = {"1": "positive_agreement", "0": "negative_agreement"}


def build_rows(study: StudyMetadata, ratings: Relation) -> Iterator[Row]:
    study_ratings = study.filter_rows(ratings).df()
    for name, settings in sorted(study.settings["agreement"].items()):
        valid_ratings = study_ratings[
            (study_ratings["ratings"] == name) & study_ratings["rejection_reason"].isna()
        ]
        key_columns = {"ratings": name, "scale": settings["scale"]}
        if valid_ratings.empty:
            yield key_columns | {
                "statistic": "krippendorff_alpha",
                "n": 0,
                "people": 0,
                "reason": "no episode has two ratings",
            }
        else:
            rows = build_rating_set_rows(study, valid_ratings, settings["scale"], settings["levels"])
            yield from (key_columns | row for row in rows)


def build_rating_set_rows(
    study: StudyMetadata, frame: pd.DataFrame, scale: str, levels: list[object] | None
) -> Iterator[Row]:
    is_continuous, is_ordinal = scale == "continuous", scale == "ordinal"
    categories = [] if is_continuous else [str(level) for level in levels or sorted(frame["rating"].unique())]
    numeric_ratings = frame["number"] if is_continuous else frame["rating"].map(categories.index)
    pivoted = frame.assign(number=numeric_ratings).pivot(
        index=["person_id", "episode_id"], columns="rater", values="number"
    )
    ratings = pivoted.to_numpy(dtype=float)
    person_ids = pivoted.index.get_level_values("person_id").to_numpy()

    if is_continuous:
        yield from build_estimate_rows(study, ratings, person_ids, compute_continuous_coefficients)
    else:
        counts = coefficients.count_ratings_by_category(ratings, len(categories))
        yield from build_estimate_rows(
            study, counts, person_ids, lambda cases: compute_categorical_coefficients(cases, is_ordinal)
        )
    for (index, rater), (other_index, other_rater) in combinations(enumerate(pivoted.columns), 2):
        pair = ratings[:, [index, other_index]]
        is_complete = ~np.isnan(pair).any(axis=1)
        if is_complete.any():
            statistic = (
                compute_bland_altman if is_continuous else make_cohen_statistic(categories, is_ordinal)
            )
            for row in build_estimate_rows(study, pair[is_complete], person_ids[is_complete], statistic):
                yield row | {"rater": rater, "other_rater": other_rater}


def build_estimate_rows(
    study: StudyMetadata, cases: Floats, person_ids: Integers, statistic: Callable[[Floats], Coefficients]
) -> Iterator[Row]:
    """Yield one row per coefficient of `statistic`, with an interval from resampling `person_ids`."""
    unique_ids, person_indexes = np.unique(person_ids, return_inverse=True)

    def compute_on_resamples(weights: Floats) -> MetricArrays:
        repeat_counts = weights[person_indexes].T.astype(int)
        results = [list(statistic(cases.repeat(counts, axis=0)).values()) for counts in repeat_counts]
        return {"all": np.array(results).T}

    # Constant ratings give a coefficient of 0/0, which is reported as null with a reason.
    with np.errstate(divide="ignore", invalid="ignore"):
        values = statistic(cases)
        [all_replicates] = study.make_bootstrap(len(unique_ids)).compute_replicates([compute_on_resamples])
    for ((name, category), value), replicates in zip(values.items(), all_replicates["all"], strict=True):
        used_ids = person_ids[~np.isnan(cases).any(axis=1)] if name.startswith("icc") else person_ids
        case_count = len(used_ids)
        if name == "fleiss_kappa" and np.ptp(cases.sum(axis=1)):
            reason = "cases differ in their number of ratings"
        else:
            reason = "too few cases" if case_count < 2 else "the ratings do not vary"
        row = {"statistic": name, "category": category, "n": case_count, "people": count_people(used_ids)}
        yield row | vars(make_percentile_estimate(value, replicates, reason))


def compute_categorical_coefficients(counts: Floats, is_ordinal: bool) -> Coefficients:
    return {
        ("observed_agreement", None): coefficients.compute_observed_agreement(counts),
        ("fleiss_kappa", None): coefficients.compute_fleiss_kappa(counts),
        ("krippendorff_alpha", None): coefficients.compute_categorical_alpha(counts, is_ordinal),
        ("gwet_ac1", None): coefficients.compute_gwet_ac1(counts),
    }


def compute_continuous_coefficients(ratings: Floats) -> Coefficients:
    values = coefficients.compute_intraclass_correlations(ratings)
    values["krippendorff_alpha"] = coefficients.compute_interval_alpha(ratings)
    return {(name, None): value for name, value in values.items()}


def make_cohen_statistic(categories: list[str], is_ordinal: bool) -> Callable[[Floats], Coefficients]:
    # Imported lazily: statsmodels takes about a second to load, and most builds have no ratings.
    from statsmodels.stats.inter_rater import cohens_kappa

    category_count = len(categories)
    statistic_names = BINARY_AGREEMENT_NAMES if set(categories) <= set(BINARY_AGREEMENT_NAMES) else {}
    weightings = {"cohen_kappa": None} | (
        {"linear_kappa": "linear", "quadratic_kappa": "quadratic"} if is_ordinal else {}
    )

    def compute_statistic(pair: Floats) -> Coefficients:
        flat_indexes = (pair[:, 0] * category_count + pair[:, 1]).astype(int)
        table = np.bincount(flat_indexes, minlength=category_count**2).reshape(category_count, category_count)
        row_totals, column_totals = table.sum(axis=1), table.sum(axis=0)
        values: Coefficients = {
            ("observed_agreement", None): table.trace() / len(pair),
            ("expected_agreement", None): float(row_totals @ column_totals) / len(pair) ** 2,
        }
        for name, weighting in weightings.items():
            values[name, None] = cohens_kappa(table, wt=weighting, return_results=False)
        specific_agreements = 2 * table.diagonal() / (row_totals + column_totals)
        for category, agreement in zip(categories, specific_agreements, strict=True):
            values[statistic_names.get(category, "specific_agreement"), category] = agreement
        return values

    return compute_statistic


def compute_bland_altman(pair: Floats) -> Coefficients:
    """Return the bias and the 95% limits of agreement of column 0 of `pair` minus column 1."""
    differences = pair[:, 0] - pair[:, 1]
    bias = differences.mean()
    margin = 1.96 * differences.std(ddof=1) if len(pair) > 1 else np.nan
    return {("bias", None): bias, ("lower_limit", None): bias - margin, ("upper_limit", None): bias + margin}
