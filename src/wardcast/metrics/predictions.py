"""One model's held-out predictions, and their cumulative counts by threshold."""

from dataclasses import dataclass, replace

import numpy as np

from wardcast.metrics.bootstrap import WeightedCounter
from wardcast.ml.arrays import Floats, Integers, Mask


@dataclass(frozen=True)
class Predictions:
    """Each array has one element per episode."""

    risks: Floats
    is_event: Mask
    is_flagged: Mask
    # The index of each episode's person, in [0, population_size).
    person_indexes: Integers
    # The number of people that the bootstrap resamples. `take` does not change it.
    population_size: int
    # False for a supplied score, whose values in `risks` rank episodes but are not probabilities.
    is_risk: bool = True

    def __len__(self) -> int:
        return len(self.risks)

    @property
    def event_count(self) -> int:
        return int(self.is_event.sum())

    def take(self, mask: Mask) -> Predictions:
        return replace(
            self,
            risks=self.risks[mask],
            is_event=self.is_event[mask],
            is_flagged=self.is_flagged[mask],
            person_indexes=self.person_indexes[mask],
        )

    def count_people(self, mask: Mask) -> int:
        return int(np.count_nonzero(np.bincount(self.person_indexes[mask])))

    def get_counts(self) -> dict[str, int]:
        """Return the counts of episodes, of events, and of distinct people by outcome, flag and cell."""
        is_event, is_flagged = self.is_event, self.is_flagged
        masks = {
            "people": np.ones(len(self), dtype=bool),
            "event_people": is_event,
            "non_event_people": ~is_event,
            "flagged_people": is_flagged,
            "tp_people": is_event & is_flagged,
            "fn_people": is_event & ~is_flagged,
            "fp_people": ~is_event & is_flagged,
            "tn_people": ~is_event & ~is_flagged,
        }
        person_counts = {name: self.count_people(mask) for name, mask in masks.items()}
        return {"n": len(self), "events": self.event_count} | person_counts

    def make_counter(
        self, bin_indexes: Integers, bin_count: int, values: Floats | None = None
    ) -> WeightedCounter:
        return WeightedCounter(bin_indexes, self.person_indexes, (bin_count, self.population_size), values)


class CumulativeConfusionCounter:
    """Counts true and false positives (risk >= threshold) at each of `descending_thresholds`.

    Each result has one additional last row, with the total count of events or of non-events.
    """

    def __init__(self, predictions: Predictions, descending_thresholds: Floats) -> None:
        self.row_count = len(descending_thresholds) + 1
        first_positive_rows = np.searchsorted(-descending_thresholds, -predictions.risks)
        self.counter = predictions.make_counter(
            2 * first_positive_rows + ~predictions.is_event, 2 * self.row_count
        )

    def __call__(self, weights: Floats) -> tuple[Floats, Floats]:
        counts = self.counter(weights).reshape(self.row_count, 2, -1).cumsum(axis=0)
        return counts[:, 0], counts[:, 1]
