"""Runs jobs on the executor that the environment selects, and logs their progress."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from importlib.util import find_spec

from wardcast.exceptions import ValidationError
from wardcast.parallel.executor import Executor, Job
from wardcast.parallel.local_executor import LocalExecutor, get_worker_count


@dataclass(frozen=True)
class Pool:
    executor: Executor = field(default_factory=LocalExecutor)
    log: Callable[[str], None] | None = None
    prefix: str = ""
    log_interval_seconds: float = 10

    def with_prefix(self, prefix: str) -> Pool:
        """Return a pool that appends `prefix` to the prefix of its log messages."""
        return replace(self, prefix=f"{self.prefix}, {prefix}" if self.prefix else prefix)

    def limit_memory(self) -> Pool:
        return replace(self, executor=self.executor.limit_memory())

    def log_info(self, message: str) -> None:
        if self.log:
            self.log(f"{self.prefix}: {message}")

    def run[Result](self, jobs: Sequence[Job[Result]]) -> list[Result]:
        return list(self.stream(jobs))

    def stream[Result](self, jobs: Sequence[Job[Result]]) -> Iterator[Result]:
        started_at = logged_at = time.monotonic()
        for done_count, result in enumerate(self.executor.run_jobs(jobs), start=1):
            now = time.monotonic()
            if now - logged_at >= self.log_interval_seconds:
                self.log_info(f"{done_count} of {len(jobs)} jobs done in {now - started_at:.0f} s")
                logged_at = now
            yield result


@contextmanager
def open_pool(log: Callable[[str], None]) -> Iterator[Pool]:
    """Yield a pool on the cluster at WARDCAST_DASK_SCHEDULER, or else on WARDCAST_WORKERS local processes."""
    address = os.environ.get("WARDCAST_DASK_SCHEDULER")
    if not address:
        yield Pool(LocalExecutor(get_worker_count()), log)
        return
    if not find_spec("distributed"):
        raise ValidationError(
            "WARDCAST_DASK_SCHEDULER is set, but Dask is missing. In a clone: pip install -e '.[dask]'"
        )
    from wardcast.parallel.dask_executor import DaskExecutor

    with closing(DaskExecutor(address, log)) as executor:
        yield Pool(executor, log)
