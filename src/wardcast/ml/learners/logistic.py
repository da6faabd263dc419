"""Ridge logistic regression."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from wardcast.ml.arrays import Floats, Integers
from wardcast.ml.learners.base import LearnerSpec
from wardcast.ml.predictors import LinearPredictor, Predictor


@dataclass(frozen=True)
class LogisticLearner:
    penalties: tuple[float, ...]

    @property
    def candidates(self) -> list[str]:
        return [f"ridge penalty {penalty:g}" for penalty in self.penalties]

    def make_estimator(self, column_count: int) -> Any:
        from sklearn.linear_model import LogisticRegression

        if column_count <= 50:
            return LogisticRegression(solver="newton-cholesky", tol=1e-4, warm_start=True)
        return LogisticRegression(solver="lbfgs", tol=1e-3, warm_start=True)

    def fit(self, values: Floats, labels: Integers, seed: int) -> list[Predictor]:
        model = self.make_estimator(values.shape[1])
        path: list[Predictor] = []
        for penalty in self.penalties:
            model.set_params(alpha=penalty).fit(values, labels)
            path.append(LinearPredictor(model.coef_[0].astype(np.float64), float(model.intercept_[0])))
        return path


SPEC = LearnerSpec(
    name="logistic_regression",
    narrow_learner=LogisticLearner((300, 50, 5)),
    make_wide_learner=lambda _: LogisticLearner((10000, 3000, 1000, 400, 150)),
)
