"""A scikit-learn classifier that the settings name. It is evaluated, but never stored."""

import json
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Self

import numpy as np

from wardcast.config import PlugInSettings
from wardcast.ml.arrays import Floats, Integers, to_log_odds
from wardcast.ml.learners.base import LearnerError
from wardcast.ml.predictors import Predictor


@dataclass(frozen=True)
class PlugInPredictor:
    """A user-defined classifier. It can contain training rows, so it must never be stored."""

    classifier: Any

    def predict_log_odds(self, values: Floats) -> Floats:
        if hasattr(self.classifier, "predict_proba"):
            return to_log_odds(self.classifier.predict_proba(values)[:, 1])
        return np.asarray(self.classifier.decision_function(values), dtype=np.float64)


@dataclass(frozen=True)
class PlugInLearner:
    """Any scikit-learn classifier, by its import path, with its arguments as JSON."""

    name: str
    class_path: str
    parameters: str = "{}"

    @classmethod
    def from_settings(cls, settings: PlugInSettings) -> Self:
        return cls(settings.name, settings.class_path, json.dumps(settings.parameters or {}, sort_keys=True))

    @property
    def candidates(self) -> list[str]:
        return ["as given"]

    def make_estimator(self, seed: int) -> Any:
        from sklearn.base import BaseEstimator, is_classifier

        module_name, _, name = self.class_path.rpartition(".")
        try:
            estimator_class = getattr(import_module(module_name), name)
        except (ImportError, AttributeError, ValueError) as error:
            raise ValueError(f"learner class {self.class_path} cannot be imported: {error}") from None
        if not (isinstance(estimator_class, type) and issubclass(estimator_class, BaseEstimator)):
            raise ValueError(f"learner class {self.class_path} is not a scikit-learn classifier")
        try:
            model = estimator_class(**json.loads(self.parameters))
        except TypeError as error:
            raise ValueError(
                f"learner class {self.class_path} does not accept `parameters`: {error}"
            ) from None
        if not is_classifier(model) or not (
            hasattr(model, "predict_proba") or hasattr(model, "decision_function")
        ):
            raise ValueError(
                f"learner class {self.class_path} is not a classifier with predict_proba or decision_function"
            )
        parameters = model.get_params()
        defaults = {"random_state": seed, "n_jobs": 1}
        return model.set_params(
            **{key: value for key, value in defaults.items() if parameters.get(key, 0) is None}
        )

    def fit(self, values: Floats, labels: Integers, seed: int) -> list[Predictor]:
        try:
            return [PlugInPredictor(self.make_estimator(seed).fit(values, labels))]
        except Exception as error:
            # The original message is omitted because it can contain patient values.
            raise LearnerError(
                f"learner {self.name} failed with {type(error).__name__}; check its class and parameters"
            ) from None
