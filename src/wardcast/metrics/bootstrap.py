"""A cluster bootstrap by person, whose resamples are shared by all statistics.

A resample is a column of weights: the number of times that each person was drawn. A statistic maps a block
of such columns to one value per column, so no data is sorted or copied per resample.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from wardcast.ml.arrays import Floats, Integers

# The key is a metric name. The last axis of each array indexes resamples. An undefined value is NaN.
type MetricArrays = dict[str, Floats]
type Statistic = Callable[[Floats], MetricArrays]

WEIGHTS_PER_BLOCK = 2_000_000


@dataclass(frozen=True)
class Bootstrap:
    person_count: int
    resample_count: int
    seed: int

    def compute_point_estimates(self, statistic: Statistic) -> MetricArrays:
        """Return `statistic` of the original sample, without the resample axis."""
        return {name: values[..., 0] for name, values in statistic(np.ones((self.person_count, 1))).items()}

    def compute_replicates(self, statistics: Sequence[Statistic]) -> list[MetricArrays]:
        """Evaluate all `statistics` on the same resamples, so that their differences are paired."""
        results = [[statistic(weights) for statistic in statistics] for weights in self.generate_weights()]
        return [
            {name: np.concatenate([block[name] for block in blocks], axis=-1) for name in blocks[0]}
            for blocks in zip(*results, strict=True)
        ]

    def generate_weights(self) -> Iterator[Floats]:
        """Yield blocks of weights, each with one row per person and one column per resample."""
        rng = np.random.default_rng(self.seed)
        block_size = int(np.clip(WEIGHTS_PER_BLOCK // self.person_count, 16, 250))
        for start in range(0, self.resample_count, block_size):
            shape = (min(block_size, self.resample_count - start), self.person_count)
            resamples = rng.integers(self.person_count, size=shape)
            counts = [np.bincount(indexes, minlength=self.person_count) for indexes in resamples]
            yield np.stack(counts, axis=1, dtype=np.float32, casting="unsafe")


class WeightedCounter:
    """Sums `values` by `bin_indexes`, with each row multiplied by the weight of its person.

    `shape` is (bin count, person count). Without `values`, each row counts as 1.
    """

    def __init__(
        self,
        bin_indexes: Integers,
        person_indexes: Integers,
        shape: tuple[int, int],
        values: Floats | None = None,
    ) -> None:
        entries = np.ones(len(bin_indexes)) if values is None else values
        coordinates = (bin_indexes.astype(np.int32), person_indexes.astype(np.int32))
        matrix = sparse.csc_array((entries, coordinates), shape=shape)
        # Point estimates use float64. Resamples use float32, which is faster and represents counts exactly.
        self.matrices = {np.dtype(np.float64): matrix, np.dtype(np.float32): matrix.astype(np.float32)}

    def __call__(self, weights: Floats) -> Floats:
        return np.asarray(self.matrices[weights.dtype] @ weights)


def combine_statistics(*statistics: Statistic) -> Statistic:
    return lambda weights: {
        name: value for statistic in statistics for name, value in statistic(weights).items()
    }


def divide_or_nan(numerator: Floats, denominator: Floats | Integers) -> Floats:
    """Return `numerator / denominator`, with NaN where `denominator` is 0."""
    return np.asarray(numerator / np.where(denominator == 0, np.nan, denominator))
