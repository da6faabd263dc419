"""Detects a source that a model was trained on, without storing any id in the model.

Each digest covers the ids of WINDOW_SIZE consecutive episodes, so matching it requires all of those ids.
Digests use candidate episodes, which do not depend on eligibility, labels or the holdout. A later extract
appends episodes in time order, and often in person id order, so windows in either order still match.
"""

import hashlib
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from wardcast.ml.arrays import Integers

WINDOW_SIZE = 12
DIGESTS_PER_ORDER = 32
SORT_ORDERS = (["anchor_at", "episode_id"], ["person_id", "anchor_at", "episode_id"])

type Source = dict[str, Any]


def compute_source_digests(candidates: pd.DataFrame) -> Source:
    # Windows must not overlap, or knowing one would leave only one id to guess in the next.
    stride = max(WINDOW_SIZE, len(candidates) // DIGESTS_PER_ORDER)
    until = candidates["anchor_at"].max().normalize() + pd.Timedelta(days=1)
    return {"until": until.date().isoformat(), "marks": sorted(set(_iter_digests(candidates, stride)))}


def find_seen_people(sources: list[Source], candidates: pd.DataFrame, is_declared: bool) -> Integers:
    """Return the ids of the people that the model may have been trained on.

    They have an episode before the `until` date of a source that matches `candidates`. If `is_declared` (the
    setting `trained_here`) is true, every one of `sources` matches.
    """
    digests = set(_iter_digests(candidates, stride=1))
    end_dates = [
        source["until"] for source in sources if is_declared or not digests.isdisjoint(source["marks"])
    ]
    seen_episodes = (
        candidates[candidates["anchor_at"] < pd.Timestamp(max(end_dates))] if end_dates else candidates[:0]
    )
    return np.unique(seen_episodes["person_id"].to_numpy(np.int64))


def _iter_digests(candidates: pd.DataFrame, stride: int) -> Iterator[str]:
    for order in SORT_ORDERS:
        episode_ids = candidates.sort_values(order)["episode_id"].tolist()
        for start in range(0, len(episode_ids) - WINDOW_SIZE + 1, stride):
            yield hashlib.sha256(" ".join(episode_ids[start : start + WINDOW_SIZE]).encode()).hexdigest()[:16]
