"""The built-in learners. To add one, write its module and add its name here."""

from importlib import import_module

from wardcast.ml.learners.base import LearnerSpec

_MODULE_NAMES = (
    "xgboost",
    "lightgbm",
    "logistic",
    "mlp",
)
_SPECS = (import_module(f"wardcast.ml.learners.{name}").SPEC for name in _MODULE_NAMES)

LEARNERS: dict[str, LearnerSpec] = {spec.name: spec for spec in _SPECS}
