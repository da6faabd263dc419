"""The protocol of a fitted model, and the two predictors that several learners share."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from wardcast.ml.arrays import Floats


class Predictor(Protocol):
    def predict_log_odds(self, values: Floats) -> Floats: ...


@dataclass(frozen=True)
class ConstantPredictor:
    value: float

    def predict_log_odds(self, values: Floats) -> Floats:
        return np.full(len(values), self.value)


@dataclass(frozen=True)
class LinearPredictor:
    weights: Floats
    intercept: float

    def predict_log_odds(self, values: Floats) -> Floats:
        return np.asarray(values, dtype=np.float64) @ self.weights + self.intercept
