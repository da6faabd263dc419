"""Column scalers. Missing values stay NaN."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from statistics import NormalDist

import numpy as np
import pandas as pd

from wardcast.disclosure import MIN_PEOPLE
from wardcast.ml.arrays import Floats, Integers, nanmean, nanstd

EDGE_SCORES = np.linspace(-2.8, 2.8, 29).tolist()


@dataclass(frozen=True)
class LinearScaler:
    offset: Floats
    scale: Floats

    def transform(self, values: Floats) -> Floats:
        return (values - self.offset) / self.scale


@dataclass(frozen=True)
class RankScaler:
    """Interpolates each column between a few knots. Normal scores limit the effect of skew and outliers."""

    knots: tuple[Floats, ...]
    scores: tuple[Floats, ...]

    def transform(self, values: Floats) -> Floats:
        scaled = np.array(values.T, order="C")
        for column, knots, scores in zip(scaled, self.knots, self.scores, strict=True):
            is_known = ~np.isnan(column)
            column[is_known] = np.interp(column[is_known], knots, scores)
        return np.ascontiguousarray(scaled.T)


Scaler = LinearScaler | RankScaler


def fit_scaler(values: Floats, person_ids: Integers, scaling: str) -> Scaler | None:
    match scaling:
        case "raw":
            return None
        case "standard":
            return LinearScaler(nanmean(values), nanstd(values))
        case "minmax":
            return _fit_minmax_scaler(_sort_person_values(values, person_ids))
        case "rank":
            return _fit_rank_scaler(_sort_person_values(values, person_ids))
    raise ValueError(f"scaling must be rank, standard, minmax or raw, not {scaling!r}")


def _sort_person_values(values: Floats, person_ids: Integers) -> list[Floats]:
    """Return, for each column, one random known value of each person who has any, in ascending order."""
    order = np.random.default_rng(0).permutation(len(values))
    by_person = pd.DataFrame(values[order], copy=False).groupby(person_ids[order]).first().to_numpy()
    return [column[~np.isnan(column)] for column in np.sort(by_person.T.copy())]


def _fit_minmax_scaler(columns: list[Floats]) -> RankScaler:
    """Each limit is the mean of the MIN_PEOPLE most extreme people. Values outside are clipped to 0 or 1."""
    limits = (np.array([column[:MIN_PEOPLE], column[-MIN_PEOPLE:]], np.float64) for column in columns)
    return RankScaler(tuple(limit.mean(axis=1) for limit in limits), (np.array([0.0, 1.0]),) * len(columns))


def _fit_rank_scaler(columns: list[Floats]) -> RankScaler:
    """Each knot is the mean of a bin of at least MIN_PEOPLE people, so it is not an individual's value."""
    all_knots, all_scores = [], []
    for column in columns:
        edges, scores = _compute_bins(len(column))
        sizes = np.diff(edges)
        means = np.add.reduceat(column, edges[:-1], dtype=np.float64) / sizes
        knots, knot_indexes = np.unique(means, return_inverse=True)
        all_knots.append(knots)
        all_scores.append(np.bincount(knot_indexes, scores * sizes) / np.bincount(knot_indexes, sizes))
    return RankScaler(tuple(all_knots), tuple(all_scores))


@lru_cache(maxsize=4096)
def _compute_bins(person_count: int) -> tuple[Integers, Floats]:
    """Return the edges and normal scores of the bins for `person_count` sorted values.

    Bins are narrowest in the tails, where the most severely ill patients are.
    """
    normal, edges = NormalDist(), [0]
    for score in EDGE_SCORES:
        edge = round(person_count * normal.cdf(score))
        if min(edge - edges[-1], person_count - edge) >= MIN_PEOPLE:
            edges.append(edge)
    edges.append(person_count)
    return np.array(edges), np.array(
        [normal.inv_cdf((low + high) / 2 / person_count) for low, high in pairwise(edges)]
    )
