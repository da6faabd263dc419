"""Logs the number of completed grid points and an estimate of the remaining time."""

from collections.abc import Callable, Sequence
from statistics import median_low

# The fixed cost of an experiment is about that of fitting this many additional episodes.
OVERHEAD_EPISODES = 1000


class Progress:
    """Tracks experiments that complete in the order of `sample_sizes`.

    The estimate uses the durations of fitted experiments only, and assumes that no remaining one is cached.
    """

    def __init__(self, sample_sizes: Sequence[int], log_info: Callable[[str], None]) -> None:
        self.costs = [size + OVERHEAD_EPISODES for size in sample_sizes]
        self.log_info = log_info
        self.completed_count = self.cache_hit_count = 0
        self.seconds_per_cost: list[float] = []
        self.elapsed_seconds = 0.0

    def record_fit(self, seconds: float) -> None:
        self.elapsed_seconds += seconds
        self.seconds_per_cost.append(seconds / self.costs[self.completed_count])
        self.completed_count += 1
        self._log_progress()

    def record_cache_hit(self) -> None:
        self.completed_count += 1
        self.cache_hit_count += 1
        if self.completed_count == len(self.costs):
            self._log_progress()

    def _log_progress(self) -> None:
        message = f"{self.completed_count} of {len(self.costs)} cells done ({self.cache_hit_count} reused)"
        if remaining_cost := sum(self.costs[self.completed_count :]):
            # The median is robust to the first duration, which includes the startup of the workers.
            message += f", about {_format_duration(remaining_cost * median_low(self.seconds_per_cost))} left"
        elif self.seconds_per_cost:
            message += f" in {_format_duration(self.elapsed_seconds)}"
        self.log_info(message)


def _format_duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:.0f} min"
