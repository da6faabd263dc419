"""Runs jobs in worker processes on this machine."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from joblib import Parallel, cpu_count, delayed

from wardcast.parallel.executor import Job, run_single_threaded


@dataclass(frozen=True)
class LocalExecutor:
    """With a `worker_count` of 1, jobs run in this process. Otherwise joblib reuses its processes."""

    worker_count: int = 1

    def run_jobs[Result](self, jobs: Sequence[Job[Result]]) -> Iterator[Result]:
        # A single job would gain nothing from a worker, which takes seconds to start.
        worker_count = self.worker_count if len(jobs) > 1 else 1
        parallel = Parallel(worker_count, return_as="generator", batch_size=1, pre_dispatch="4*n_jobs")
        yield from parallel(delayed(run_single_threaded)(job) for job in jobs)

    def limit_memory(self) -> LocalExecutor:
        return LocalExecutor(worker_count=1)


def get_worker_count() -> int:
    value = os.environ.get("WARDCAST_WORKERS") or str(cpu_count())
    if not value.isdecimal() or int(value) < 1:
        raise ValueError(f"wardcast: WARDCAST_WORKERS must be an integer of at least 1, not {value!r}")
    return int(value)
