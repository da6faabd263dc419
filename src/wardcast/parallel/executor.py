"""The protocol of an executor. Each job runs on one thread, so no result depends on the worker count."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from importlib import import_module
from threading import RLock
from typing import Any, Protocol

from threadpoolctl import ThreadpoolController

type Job[Result] = Callable[[], Result]

# dbt can run training and experiments on two threads, and a thread limit applies to the whole process.
_THREAD_LIMIT_LOCK = RLock()


class Executor(Protocol):
    def run_jobs[Result](self, jobs: Sequence[Job[Result]]) -> Iterator[Result]:
        """Yield the result of each of `jobs`, in order. A job's exception is raised unchanged."""

    def limit_memory(self) -> Executor:
        """Return an executor for jobs of which only one at a time fits in this machine's memory."""


def run_single_threaded[Result](job: Job[Result]) -> Result:
    with _THREAD_LIMIT_LOCK, _get_thread_controller().limit(limits=1):
        return job()


@cache
def _get_thread_controller() -> Any:
    # A controller sees only loaded libraries. This import loads SciPy's BLAS and scikit-learn's OpenMP.
    import_module("sklearn.linear_model")
    return ThreadpoolController()
