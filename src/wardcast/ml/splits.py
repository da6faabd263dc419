"""Train/test splits, as sorted row indexes of a matrix. No person is on both sides of a split."""

from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from wardcast.disclosure import count_people
from wardcast.ml.arrays import Integers
from wardcast.ml.matrix import Matrix

MIN_PEOPLE_PER_CLASS_AND_FOLD = 2
MIN_PEOPLE_PER_FOLD = 10
TEMPORAL_TRAIN_FRACTION = 0.75
UNKNOWN_SITE = "unknown"
# The inner fold id of a row that is in the training rows of every inner fold.
NEVER_VALIDATED = 0

type Times = NDArray[np.datetime64]


@dataclass(frozen=True, eq=False)
class Fold:
    """The training and test rows of one model. If `reason` is set, the fold cannot be fitted."""

    split: str
    number: int
    train: Integers
    test: Integers
    # The inner fold id of each `train` row. Inner folds tune the base estimators and fit the final one.
    inner_fold_ids: Integers
    cut_at: datetime | None = None
    site: str | None = None
    reason: str | None = None

    def get_inner_folds(self) -> list[tuple[Integers, Integers]]:
        """Return the training rows and validation rows of each inner fold."""
        fold_ids = self.inner_fold_ids
        return [
            (self.train[fold_ids != fold_id], self.train[fold_ids == fold_id])
            for fold_id in np.unique(fold_ids[fold_ids != NEVER_VALIDATED])
        ]


def check_min_samples(matrix: Matrix, rows: Integers, fold_count: int) -> str | None:
    """Return the reason that `rows` are insufficient for `fold_count` folds, or None if they suffice."""
    if len(rows) == 0:
        return "no labelled episodes to train on"
    # This check is first because the later reasons would disclose the outcomes of a few people.
    if count_people(matrix.person_ids[rows]) < (min_people := MIN_PEOPLE_PER_FOLD * fold_count):
        return f"too few episodes: {fold_count} folds need at least {min_people} people with a label"
    labels, min_class_people = matrix.labels[rows], MIN_PEOPLE_PER_CLASS_AND_FOLD * fold_count
    if labels.min() == labels.max():
        return f"one class only: {'every' if labels[0] else 'no'} training episode has the outcome"
    event_people, non_event_people = matrix.count_people_by_class(rows)
    for person_count, class_name, preposition in [
        (event_people, "events", "with"),
        (non_event_people, "non-events", "without"),
    ]:
        if person_count < min_class_people:
            return (
                f"too few {class_name}: {fold_count} folds need at least {min_class_people} people"
                f" {preposition} the outcome"
            )
    return None


def assign_folds(matrix: Matrix, rows: Integers, fold_count: int, seed: int) -> Integers:
    """Return the 1-based fold id of each of `rows`.

    People are assigned round-robin, in descending order of event count and then of episode count.
    """
    person_indexes = np.unique(matrix.person_ids[rows], return_inverse=True)[1]
    episode_counts, event_counts = (
        np.bincount(person_indexes),
        np.bincount(person_indexes, matrix.labels[rows]),
    )
    order = np.lexsort(
        (np.random.default_rng(seed).permutation(len(episode_counts)), -episode_counts, -event_counts)
    )
    return np.asarray(np.argsort(order)[person_indexes] % fold_count + 1)


def make_cv_folds(rows: Integers, fold_ids: Integers) -> list[Fold]:
    """Return the outer folds. Each uses the others as inner folds, so i and j share the fit without both."""
    return [
        Fold(
            "cv",
            int(fold_id),
            rows[fold_ids != fold_id],
            rows[fold_ids == fold_id],
            fold_ids[fold_ids != fold_id],
        )
        for fold_id in np.unique(fold_ids)
    ]


def limit_inner_folds(fold: Fold, labels: Integers, event_count: int) -> Fold:
    """Return `fold` with the fewest inner folds that hold `event_count` episodes of the rarer outcome.

    They are the nearest to its number on a circle, so that two outer folds still share each inner fit.
    """
    if fold.split != "cv":
        return fold
    fold_count = max(fold.number, int(fold.inner_fold_ids.max(initial=0)))
    offsets = (fold.inner_fold_ids - fold.number) % fold_count
    distances = np.minimum(offsets, fold_count - offsets)
    for max_distance in range(1, fold_count // 2):
        is_validated = distances <= max_distance
        if np.bincount(labels[fold.train[is_validated]], minlength=2).min() >= event_count:
            return replace(fold, inner_fold_ids=np.where(is_validated, fold.inner_fold_ids, NEVER_VALIDATED))
    return fold


def make_final_fold(rows: Integers, fold_ids: Integers, holdout_rows: Integers) -> Fold:
    """Return the fold of the final model. Its inner fits are the outer fits of the cross-validation."""
    return Fold("holdout", 1, rows, holdout_rows, fold_ids)


def make_temporal_fold(
    matrix: Matrix,
    rows: Integers,
    predict_at: Times,
    label_known_at: Times,
    cut_at: datetime | None,
    fold_count: int,
    seed: int,
) -> Fold:
    """Return a fold that trains on labels known by `cut_at` and tests on later episodes of other people."""
    cut = (
        np.datetime64(cut_at)
        if cut_at
        else np.sort(predict_at[rows])[int(TEMPORAL_TRAIN_FRACTION * (len(rows) - 1))]
    )
    is_later = predict_at[rows] > cut
    train = rows[~is_later & (label_known_at[rows] <= cut)]
    # People on both sides are dropped from `test`: dropping them from `train` would use future data.
    test = rows[is_later & ~np.isin(matrix.person_ids[rows], matrix.person_ids[train])]
    reason = check_min_samples(matrix, train, fold_count) or (
        None if len(test) else "no new people after the cut"
    )
    inner_fold_ids = assign_folds(matrix, train, fold_count - 1, seed)
    return Fold(
        "temporal", 1, train, test, inner_fold_ids, cut_at=cut.astype("datetime64[us]").item(), reason=reason
    )


def make_site_folds(
    matrix: Matrix, rows: Integers, sites: NDArray[np.str_], fold_count: int, seed: int
) -> list[Fold]:
    """Return at most `fold_count` folds that test each known site once.

    A fold's training rows exclude every person who has an episode at one of its test sites.
    """
    known_rows = rows[sites[rows] != UNKNOWN_SITE]
    names, site_indexes = np.unique(sites[known_rows], return_inverse=True)
    if len(names) < 2:
        return [Fold("site", 1, rows[:0], rows[:0], rows[:0], reason="fewer than two known sites")]
    event_counts, episode_counts = (
        np.bincount(site_indexes, matrix.labels[known_rows]),
        np.bincount(site_indexes),
    )
    fold_indexes = pack_sites(event_counts.astype(int), episode_counts, min(fold_count, len(names)))

    folds = []
    for index in np.unique(fold_indexes).tolist():
        test, site_names = known_rows[fold_indexes[site_indexes] == index], names[fold_indexes == index]
        train = rows[~np.isin(matrix.person_ids[rows], matrix.person_ids[test])]
        inner_fold_ids = assign_folds(matrix, train, fold_count - 1, seed)
        site = str(site_names[0]) if len(site_names) == 1 else f"{len(site_names)} sites"
        reason = check_min_samples(matrix, train, fold_count)
        folds.append(Fold("site", index + 1, train, test, inner_fold_ids, site=site, reason=reason))
    return folds


def pack_sites(event_counts: Integers, episode_counts: Integers, fold_count: int) -> Integers:
    """Return each site's fold index, by greedy bin packing on events and then on episodes."""
    fold_events, fold_episodes = np.zeros((2, fold_count), dtype=int)
    fold_indexes = np.empty(len(event_counts), dtype=int)
    for site in np.lexsort((-episode_counts, -event_counts)):
        # A site with no events can only balance the episodes.
        index = np.lexsort((fold_episodes, fold_events * (event_counts[site] > 0)))[0]
        fold_indexes[site] = index
        fold_events[index] += event_counts[site]
        fold_episodes[index] += episode_counts[site]
    return fold_indexes
