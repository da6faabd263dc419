"""Computes the version of a model."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from wardcast.ml.arrays import Floats


def compute_model_version(definition: Mapping[str, Any], risks: Floats, threshold: float) -> str:
    """Return a digest of `definition` (the task and training data), the training `risks` and `threshold`.

    A setting, library or line of code therefore changes the version only if it changes the model's output.
    Single precision discards the rounding differences between batches of different sizes.
    """
    outputs = np.append(risks, threshold).astype("<f4").tobytes()
    # Integers are parsed as floats, so that 24 and 24.0 give the same digest.
    normalized = json.loads(json.dumps(definition), parse_int=float)
    return hashlib.sha256(json.dumps(normalized, sort_keys=True).encode() + outputs).hexdigest()[:12]
