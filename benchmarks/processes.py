"""Runs a process, and measures its elapsed time and the total memory of its process tree."""

import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import inf
from pathlib import Path
from typing import Any

import psutil
from projects import DBT, ROOT, prepare_project

SAMPLE_INTERVAL_SECONDS = 0.5
# The start and the end, as Unix timestamps.
type Interval = tuple[float, float]


@dataclass(frozen=True)
class Usage:
    seconds: float
    # Pairs of a Unix timestamp and the memory in gigabytes.
    memory_samples: list[tuple[float, float]]

    def get_peak_gigabytes(self, intervals: Sequence[Interval] = ((0, inf),)) -> float:
        """Each interval is extended to the next sample, because it may be too short to contain one."""
        margin = 1.2 * SAMPLE_INTERVAL_SECONDS
        return max(
            (
                gigabytes
                for timestamp, gigabytes in self.memory_samples
                if any(start <= timestamp <= end + margin for start, end in intervals)
            ),
            default=0,
        )


def measure_memory_gigabytes(root: psutil.Process) -> float:
    """Sum the proportional set sizes of `root` and its descendants, which counts shared pages once."""
    byte_count = 0
    with suppress(psutil.NoSuchProcess):
        for process in (root, *root.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                byte_count += process.memory_full_info().pss
    return byte_count / 1e9


def run_process(*command: str | Path, **popen_options: Any) -> Usage:
    started_at, memory_samples = time.perf_counter(), []
    process = psutil.Popen([str(argument) for argument in command], **popen_options)
    while True:
        memory_samples.append((time.time(), measure_memory_gigabytes(process)))
        with suppress(psutil.TimeoutExpired):
            if exit_code := process.wait(SAMPLE_INTERVAL_SECONDS):
                raise subprocess.CalledProcessError(exit_code, command[:3])
            return Usage(time.perf_counter() - started_at, memory_samples)


def run_dbt(
    directory: Path,
    settings: dict[str, Any],
    *arguments: str,
    memory_limit: str | None = None,
    checkout: Path = ROOT,
) -> Usage:
    environment = prepare_project(directory, settings, memory_limit, checkout)
    return run_process(DBT, *arguments, "--quiet", cwd=directory, env=environment)
