"""Specifies the base estimators and final estimators of each architecture, and the baselines."""

from dataclasses import dataclass, replace
from itertools import product

from wardcast.config import PlugInSettings, StudySettings
from wardcast.ml.blending import BlendLearner
from wardcast.ml.learners.base import Learner
from wardcast.ml.learners.identity import IdentityLearner
from wardcast.ml.learners.lightgbm import LightGBMLearner
from wardcast.ml.learners.logistic import LogisticLearner
from wardcast.ml.learners.plug_in import PlugInLearner
from wardcast.ml.learners.registry import LEARNERS
from wardcast.ml.learners.xgboost import XGBoostLearner
from wardcast.ml.preprocessing import PreprocessorConfig

ENSEMBLE = "ensemble"
# All features, with the preprocessing of the baseline `logistic_regression`.
PLAIN_FEATURE_SET = "plain"
PAPER_FEATURE_SETS = tuple(product(("vital", "laboratory"), ("min", "max", "first", "last", "mean")))
BLEND_PENALTIES = (300, 30)
COMPARISON_TUNING_EVENTS = 60
# Deep or unconstrained trees would fit the noise between base estimators that mostly agree.
BOOSTED_FINAL_ESTIMATOR = XGBoostLearner(
    (15, 30, 60, 120, 200), 0.08, depth=2, column_fraction=0.2, is_monotone=True
)


@dataclass(frozen=True)
class BaseEstimatorSpec:
    learner_name: str
    learner: Learner
    preprocessor_config: PreprocessorConfig
    is_plain: bool = False

    @property
    def feature_set(self) -> str:
        return PLAIN_FEATURE_SET if self.is_plain else self.preprocessor_config.feature_set

    @property
    def name(self) -> str:
        return f"{self.learner_name}_{self.feature_set}"


@dataclass(frozen=True)
class EnsembleSpec:
    """`final_estimators` are in order of preference. With none, the only base estimator gives the risk."""

    base_estimators: tuple[BaseEstimatorSpec, ...]
    final_estimators: tuple[tuple[str, Learner], ...] = ()
    # An outer fold uses only as many inner folds as hold this many of the rarer outcome. None uses them all.
    max_tuning_events: int | None = 400


def make_ensemble_spec(settings: StudySettings, episode_count: int) -> EnsembleSpec:
    if settings.architecture == "paper":
        estimators = [
            _make_narrow_estimator(learner, settings, feature_set)
            for feature_set in PAPER_FEATURE_SETS
            for learner in settings.learners
        ]
        blend = BlendLearner(BLEND_PENALTIES, _normalize_weights([True] * len(estimators)))
        final_estimators = _select_final_estimators(settings.second_level or ("xgboost",), blend)
        return EnsembleSpec(tuple(estimators), final_estimators, max_tuning_events=None)

    estimators = [make_wide_estimator(learner, settings, episode_count) for learner in settings.learners]
    # With few events, the supervised selection of features can overfit more than the plain baseline does.
    if "logistic_regression" in settings.learners:
        estimators.append(
            replace(make_baseline_spec("logistic_regression").base_estimators[0], is_plain=True)
        )
    is_linear = [isinstance(estimator.learner, LogisticLearner) for estimator in estimators]
    blend = BlendLearner(
        BLEND_PENALTIES,
        prior=_normalize_weights([not estimator.is_plain for estimator in estimators]),
        few_events_prior=_normalize_weights(is_linear) if any(is_linear) else None,
    )
    return EnsembleSpec(
        tuple(estimators), _select_final_estimators(settings.second_level or ("logistic",), blend)
    )


def _normalize_weights(is_included: list[bool]) -> tuple[float, ...]:
    return tuple(flag / sum(is_included) for flag in is_included)


def _select_final_estimators(names: tuple[str, ...], blend: BlendLearner) -> tuple[tuple[str, Learner], ...]:
    final_estimators: dict[str, Learner] = {"logistic": blend, "xgboost": BOOSTED_FINAL_ESTIMATOR}
    return tuple((name, final_estimators[name]) for name in names)


def make_single_learner_spec(
    learner: str | PlugInSettings, settings: StudySettings, episode_count: int
) -> EnsembleSpec:
    return EnsembleSpec((make_wide_estimator(learner, settings, episode_count),))


def make_wide_estimator(
    learner: str | PlugInSettings, settings: StudySettings, episode_count: int
) -> BaseEstimatorSpec:
    """Return the base estimator that applies `learner` to all features."""
    if isinstance(learner, PlugInSettings):
        config = PreprocessorConfig(scaling=settings.scaling, imputation="chosen")
        return BaseEstimatorSpec(learner.name, PlugInLearner.from_settings(learner), config)
    spec = LEARNERS[learner]
    if spec.accepts_missing:
        config = PreprocessorConfig(max_features=spec.max_features)
    else:
        config = PreprocessorConfig(
            scaling=settings.scaling,
            imputation="chosen",
            # Adaptive weights rescale the columns, so they would undo any other scaling.
            has_adaptive_weights=settings.scaling == "rank",
            max_features=spec.max_features,
        )
    return BaseEstimatorSpec(learner, spec.make_wide_learner(episode_count), config)


def make_baseline_spec(name: str) -> EnsembleSpec:
    """Return a baseline: one learner, with conventional preprocessing."""
    standard, raw = PreprocessorConfig(scaling="standard", imputation="mean"), PreprocessorConfig()
    baselines: dict[str, tuple[Learner, PreprocessorConfig]] = {
        "logistic_regression": (LogisticLearner((1000, 100, 10)), standard),
        "xgboost": (XGBoostLearner((10, 20, 40), learning_rate=0.3, depth=3, penalty=1), raw),
        "pattern": (
            LightGBMLearner((25, 50, 100, 200), learning_rate=0.08, depth=3, column_fraction=0.3),
            raw,
        ),
        "score": (LogisticLearner((1,)), standard),
        "published": (IdentityLearner(), raw),
    }
    spec = EnsembleSpec((BaseEstimatorSpec(name, *baselines[name]),))
    return limit_tuning(spec) if name in ("xgboost", "pattern") else spec


def limit_tuning(spec: EnsembleSpec) -> EnsembleSpec:
    """Return `spec` with fewer inner folds, for a slow model that serves only as a comparison."""
    return replace(spec, max_tuning_events=spec.max_tuning_events and COMPARISON_TUNING_EVENTS)


def _make_narrow_estimator(
    learner: str | PlugInSettings, settings: StudySettings, feature_set: tuple[str, str]
) -> BaseEstimatorSpec:
    config = PreprocessorConfig(
        feature_set, settings.min_coverage, settings.scaling, "chosen", settings.outlier_share
    )
    if isinstance(learner, PlugInSettings):
        return BaseEstimatorSpec(learner.name, PlugInLearner.from_settings(learner), config)
    return BaseEstimatorSpec(learner, LEARNERS[learner].narrow_learner, config)
