"""Decides whether a study's rows from a previous build are still valid.

The rows are patient data, so they are cached in the database and never in a model's directory.
"""

import hashlib
from collections.abc import Iterator
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wardcast.ml.dataset import TrainingDataset
from wardcast.model_store.model import DESCRIPTION_SETTINGS, Site
from wardcast.model_store.repository import CHECKSUMS, read_files
from wardcast.pipelines.study_tables import StudyTables
from wardcast.software import ML_CODE, get_library_versions, read_source_code

TRAINING_CODE = (*ML_CODE, "model_store/*.py", "pipelines/*.py")


def compute_input_fingerprint(dataset: TrainingDataset, site: Site) -> str:
    """Digest every field of `dataset` and `site`, any stored model that is used, and the code."""
    model_path = site.settings["use_model"]
    model_checksums = model_path and read_files(Path(model_path).expanduser())[CHECKSUMS]
    site = replace(site, settings=site.settings | dict.fromkeys(DESCRIPTION_SETTINGS))
    digest = hashlib.sha256()
    inputs = [dataset, site, model_checksums, read_source_code(TRAINING_CODE), get_library_versions()]
    for chunk in _serialize_value(inputs):
        digest.update(chunk)
    return digest.hexdigest()


def is_cached(tables: StudyTables, study: str, input_fingerprint: str) -> bool:
    """Whether `tables` has rows from the same inputs, and each model that they name still exists."""
    if not tables.has_results(study, input_fingerprint):
        return False
    for directory in list_model_directories(tables, study):
        if not directory.exists():
            return False
        # Raises an error if the model is damaged.
        read_files(directory)
    return True


def list_model_directories(tables: StudyTables, study: str) -> list[Path]:
    """Return the directories of the models that `study` fitted or recalibrated."""
    rows = tables.read_table("stored_models", study).filter("role != 'used' and path is not null")
    return [Path(path) for (path,) in rows.select("path").fetchall()]


def _serialize_value(value: Any) -> Iterator[bytes]:
    if isinstance(value, pd.DataFrame):
        yield from _serialize_value(pd.util.hash_pandas_object(value, index=False).to_numpy())
    elif isinstance(value, np.ndarray):
        yield repr((value.dtype, value.shape)).encode()
        yield value.tobytes()
    elif is_dataclass(value):
        yield from _serialize_value([getattr(value, field.name) for field in fields(value)])
    elif isinstance(value, dict):
        yield from _serialize_value(sorted(value.items()))
    elif isinstance(value, list | tuple):
        yield f"[{len(value)}".encode()
        for item in value:
            yield from _serialize_value(item)
    else:
        yield repr(value).encode() + b"\0"
