"""Caches experiment results between builds. A file has metrics and replicates, and no patient-level data."""

import hashlib
import inspect
import json
import platform
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.metadata import packages_distributions, version
from pathlib import Path
from uuid import uuid4
from zipfile import BadZipFile

import numpy as np

from wardcast.experiments.experiment import Experiment
from wardcast.metrics.evaluation import MetricResults
from wardcast.ml.learners.plug_in import PlugInLearner
from wardcast.software import ML_CODE, get_library_versions, read_source_code

SOURCE_PATTERNS = (*ML_CODE, "metrics/*.py", "experiments/experiment.py", "experiments/cache.py")


def compute_cache_key(experiment: Experiment) -> str:
    """Return a digest of the data, settings, source code and library versions, so that no entry is stale."""
    plug_ins = {
        base_estimator.learner
        for base_estimator in experiment.ensemble_spec.base_estimators
        if isinstance(base_estimator.learner, PlugInLearner)
    }
    components = [
        *experiment.serialize_inputs(),
        _describe_library_code(),
        *sorted(map(_describe_plug_in_code, plug_ins)),
    ]
    return hashlib.sha256("\0".join(components).encode()).hexdigest()


@dataclass(frozen=True)
class Cache:
    directory: Path

    def read(self, key: str) -> MetricResults | None:
        """Return the entry for `key`, or None if its file is missing or corrupt."""
        with (
            suppress(FileNotFoundError, BadZipFile, EOFError, KeyError, ValueError),
            (self.directory / f"{key}.npz").open("rb") as file,
        ):
            archive = np.load(file)
            counts = json.loads(archive["counts"].item())
            values, bootstrap_replicates = (
                {
                    name.removeprefix(prefix): archive[name]
                    for name in archive.files
                    if name.startswith(prefix)
                }
                for prefix in ("value.", "draws.")
            )
            return MetricResults(counts, values, bootstrap_replicates)
        return None

    def write(self, key: str, metrics: MetricResults) -> None:
        arrays = {"counts": np.array(json.dumps(metrics.counts))}
        arrays |= {f"value.{name}": value for name, value in metrics.values.items()}
        arrays |= {f"draws.{name}": replicates for name, replicates in metrics.bootstrap_replicates.items()}
        self.directory.mkdir(parents=True, exist_ok=True)
        # The rename is atomic, so an interrupted write leaves no partial entry.
        temporary_path = self.directory / f"{uuid4().hex}.part"
        with temporary_path.open("wb") as file:
            np.savez(file, allow_pickle=False, **arrays)
        temporary_path.replace(self.directory / f"{key}.npz")


@cache
def _describe_library_code() -> str:
    sources = read_source_code(SOURCE_PATTERNS)
    return "\0".join([*sources, repr(get_library_versions()), platform.python_version(), platform.machine()])


def _describe_plug_in_code(plug_in: PlugInLearner) -> str:
    """Return the source file digest and package version of the classifier's class and of each base class."""
    classes = [cls for cls in type(plug_in.make_estimator(seed=0)).__mro__ if cls is not object]
    return "\0".join(
        hashlib.sha256(Path(inspect.getfile(cls)).read_bytes()).hexdigest()
        + _get_package_versions(cls.__module__.partition(".")[0])
        for cls in classes
    )


def _get_package_versions(package: str) -> str:
    return repr(sorted(map(version, _get_distributions_by_package().get(package, []))))


@cache
def _get_distributions_by_package() -> dict[str, list[str]]:
    return dict(packages_distributions())
