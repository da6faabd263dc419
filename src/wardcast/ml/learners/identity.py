"""A learner for a published formula, which needs no fit."""

from dataclasses import dataclass

import numpy as np

from wardcast.ml.arrays import Floats, Integers
from wardcast.ml.predictors import LinearPredictor, Predictor


@dataclass(frozen=True)
class IdentityLearner:
    """Returns its single input column, which must already be in log odds."""

    @property
    def candidates(self) -> list[str]:
        return ["as published"]

    def fit(self, values: Floats, labels: Integers, seed: int) -> list[Predictor]:
        return [LinearPredictor(np.ones(1), 0.0)]
