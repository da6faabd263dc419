"""A fitted ensemble. Except for plug-in learners, it holds arrays and boosters, and no patient rows."""

from dataclasses import dataclass

import numpy as np

from wardcast.ml.arrays import Floats, to_risk
from wardcast.ml.final_estimator import Combiner
from wardcast.ml.matrix import Matrix
from wardcast.ml.predictors import Predictor
from wardcast.ml.preprocessing import Preprocessor


@dataclass(frozen=True, eq=False)
class FittedEstimator:
    name: str
    # The index of its column in the final estimator's input.
    index: int
    predictor: Predictor


@dataclass(frozen=True, eq=False)
class Branch:
    """The base estimators that share one preprocessor."""

    preprocessor: Preprocessor
    base_estimators: tuple[FittedEstimator, ...]


@dataclass(frozen=True, eq=False)
class Stack:
    """`branches` holds only the base estimators with a nonzero ablation importance."""

    branches: tuple[Branch, ...]
    combiner: Combiner
    threshold: float

    def predict_risks(self, matrix: Matrix) -> Floats:
        return to_risk(
            self.combiner.predict_log_odds(self.predict_base_log_odds(self.preprocess(matrix), len(matrix)))
        )

    def preprocess(self, matrix: Matrix) -> list[Floats]:
        return [branch.preprocessor.transform(matrix) for branch in self.branches]

    def predict_base_log_odds(self, branch_inputs: list[Floats], row_count: int) -> Floats:
        log_odds = np.zeros((row_count, len(self.combiner.ablation_importance)))
        for branch, values in zip(self.branches, branch_inputs, strict=True):
            for base_estimator in branch.base_estimators:
                log_odds[:, base_estimator.index] = base_estimator.predictor.predict_log_odds(values)
        return log_odds
