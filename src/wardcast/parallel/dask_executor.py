"""Runs jobs on a Dask cluster, through `distributed.Client`."""

import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass, is_dataclass
from functools import cached_property, partial
from traceback import format_tb
from typing import Any, Self
from uuid import uuid4
from weakref import WeakKeyDictionary

import dask.config
from dask.utils import parse_timedelta
from distributed import Client, KilledWorker
from distributed.client import ClosedClientError

from wardcast.exceptions import ValidationError
from wardcast.parallel.executor import Job, run_single_threaded
from wardcast.software import describe_processor, get_software_versions

POLL_INTERVAL_SECONDS = 5

# Data is sent inside tasks, not scattered, so that the scheduler can restore it when a worker is lost.
warnings.filterwarnings("ignore", "Sending large graph")


class DaskExecutor:
    """Connects at the first job, so a build with nothing to fit needs no cluster."""

    def __init__(self, address: str, log: Callable[[str], None]) -> None:
        self.address, self.log = address, log
        self.timeout = parse_timedelta(dask.config.get("distributed.comm.timeouts.connect"))
        # The cluster releases its copy of a value when the local one is garbage-collected.
        self.data_futures: WeakKeyDictionary[Any, Any] = WeakKeyDictionary()

    @cached_property
    def client(self) -> Any:
        try:
            return Client(self.address, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise self._make_error(
                f"cannot be reached ({error}). Check its address and TLS settings"
            ) from None

    def close(self) -> None:
        if "client" in vars(self):
            self.client.close()

    def limit_memory(self) -> Self:
        """The jobs use the workers' memory, and Dask schedules them."""
        return self

    def run_jobs[Result](self, jobs: Sequence[Job[Result]]) -> Iterator[Result]:
        if not jobs:
            return
        if "client" not in vars(self):
            self._validate_software()
            self._log_workers()
        futures: deque[Any] = deque()
        try:
            futures.extend(map(self._submit_job, jobs))
            while futures:
                yield self._get_result(futures.popleft())
        except OSError, CancelledError, ClosedClientError:
            raise self._make_error("was lost. Start it again") from None
        finally:
            if futures and self.client.status == "running":
                self.client.cancel(list(futures))

    def _submit_job(self, job: Job[Any]) -> Any:
        """Submit `job`. Each large argument is a separate task, so it is sent only once."""
        job = job if isinstance(job, partial) else partial(job)
        large_arguments = {
            index: self._submit_data(value) for index, value in enumerate(job.args) if _is_large(value)
        }
        small_arguments = (
            None if index in large_arguments else value for index, value in enumerate(job.args)
        )
        small_job = _Redacted(partial(job.func, *small_arguments, **job.keywords))
        # With a fifo_timeout of 0, jobs start in the order of submission, which puts the longest first.
        key = f"wardcast-job-{uuid4().hex}"
        return self.client.submit(
            _run_job, small_job, large_arguments, get_software_versions(), key=key, fifo_timeout=0
        )

    def _submit_data(self, value: Any) -> Any:
        if value not in self.data_futures:
            key = f"wardcast-data-{uuid4().hex}"
            self.data_futures[value] = self.client.submit(_Redacted(value).get_self, key=key)
        return self.data_futures[value]

    def _get_result(self, future: Any) -> Any:
        while True:
            try:
                result, error = future.result(POLL_INTERVAL_SECONDS).content
            except TimeoutError:
                # Dask would wait indefinitely for lost workers to return.
                self._wait_for_worker()
                continue
            except KilledWorker:
                raise self._make_error(
                    "lost every worker that tried one job. Give them more memory"
                ) from None
            except OSError, CancelledError:
                raise
            except Exception:
                # A worker that joined later with other versions may be unable to deserialize the job.
                self._validate_software()
                raise
            if error:
                raise error
            return result

    def _wait_for_worker(self) -> None:
        client = self.client
        try:
            client.wait_for_workers(1, self.timeout)
        except TimeoutError:
            raise self._make_error(f"has had no workers for {self.timeout:g} s. Start some") from None

    def _validate_software(self) -> None:
        """Check the versions on the scheduler and every worker, before any patient data is sent."""
        self._wait_for_worker()
        try:
            # The scheduler deserializes tasks too.
            responses = {"the scheduler": self.client.run_on_scheduler(get_software_versions)}
        except ImportError as error:
            responses = {"the scheduler": error}
        for address, response in self.client.run(get_software_versions, on_error="return").items():
            responses[f"worker {address}"] = response
        for name, response in responses.items():
            # A worker that was lost during the call will run no job.
            if isinstance(response, OSError):
                continue
            if isinstance(response, Exception):
                raise self._make_error(f"cannot run wardcast: {name} says {response}. Install it there")
            _validate_versions(name, get_software_versions(), response)

    def _log_workers(self) -> None:
        thread_counts = self.client.nthreads()
        self.log(f"Jobs run on the Dask cluster at {self.address}. Workers: {len(thread_counts)}")
        if max(thread_counts.values(), default=1) > 1:
            self.log("A Dask worker runs one job at a time. Start one for each core, with --nthreads 1")
        processor = describe_processor()
        if others := set(self.client.run(describe_processor, on_error="ignore").values()) - {processor}:
            self.log(
                f"Warning: results may differ slightly from this machine's, whose processor is {processor}."
                f" Dask workers have {'; '.join(sorted(others))}"
            )

    def _make_error(self, cause: str) -> ValidationError:
        return ValidationError(
            f"The Dask cluster at {self.address} {cause}, or unset WARDCAST_DASK_SCHEDULER."
        )


@dataclass(frozen=True, repr=False, eq=False)
class _Redacted:
    """Has no repr of `content`. Dask logs the arguments of a failed task, which can be patient data."""

    content: Any

    def get_self(self) -> Self:
        return self


def _is_large(value: Any) -> bool:
    """The dataclasses that hold arrays, such as Matrix and Stack, are those that hash by identity."""
    return is_dataclass(value) and type(value).__hash__ is object.__hash__


def _run_job(
    small_job: _Redacted, large_arguments: dict[int, _Redacted], expected: dict[str, str]
) -> _Redacted:
    """Return the pair (result, exception). A raised exception would be written to the worker's log."""
    job = small_job.content
    arguments = (
        large_arguments[index].content if index in large_arguments else value
        for index, value in enumerate(job.args)
    )
    try:
        _validate_versions("a worker that joined later", expected, get_software_versions())
        return _Redacted((run_single_threaded(partial(job.func, *arguments, **job.keywords)), None))
    except Exception as error:
        error.add_note("On a Dask worker:\n" + "".join(format_tb(error.__traceback__)))
        return _Redacted((None, error))


def _validate_versions(name: str, expected: dict[str, str], actual: dict[str, str]) -> None:
    differences = [
        f"{library} {actual.get(library)} instead of {version}"
        for library, version in expected.items()
        if actual.get(library) != version
    ]
    if differences:
        raise ValidationError(
            f"Results on the Dask cluster would differ: {name} has {', '.join(differences)}."
            " Install the same versions there, and restart it."
        )
