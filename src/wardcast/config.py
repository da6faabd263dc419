"""The settings that only Python reads, with their types, limits and defaults.

macros/config declares the settings that SQL reads. docs/settings.md documents both.
"""

import json
import re
from collections.abc import Collection, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import pydantic
from pydantic import AfterValidator, BeforeValidator, ConfigDict, Discriminator, Field, StrictBool, Tag
from pydantic.dataclasses import dataclass

from wardcast.exceptions import ValidationError

_CONFIG = ConfigDict(extra="forbid", allow_inf_nan=False, validate_by_name=True)


def _wrap_scalar(value: Any) -> Any:
    return value if value is None or isinstance(value, list | tuple) else [value]


def _remove_duplicates[Item](items: tuple[Item, ...]) -> tuple[Item, ...]:
    return tuple(dict.fromkeys(items))


def _validate_unique[Item](items: tuple[Item, ...]) -> tuple[Item, ...]:
    if duplicates := [item for index, item in enumerate(items) if item in items[:index]]:
        raise ValueError(f"has the item {duplicates[0]!r} twice")
    return items


def _expand_home(path: str) -> str:
    return str(Path(path).expanduser()) if path.startswith("~/") else path


# A union's tags are in angle brackets, which `_format_error` omits from key paths.
_IS_BOOLEAN = Discriminator(lambda value: "<boolean>" if isinstance(value, bool) else "<other>")
_IS_TEXT = Discriminator(lambda value: "<text>" if isinstance(value, str) else "<other>")

type Integer = pydantic.StrictInt
type Number = pydantic.StrictFloat
type PathText = Annotated[str, Field(min_length=1), AfterValidator(_expand_home)]
# In every list setting, a single item stands for a list of one.
type Items[Item] = Annotated[tuple[Item, ...], BeforeValidator(_wrap_scalar)]
type ItemSet[Item] = Annotated[Items[Item], AfterValidator(_remove_duplicates)]
type UniqueItems[Item] = Annotated[Items[Item], AfterValidator(_validate_unique)]
type BooleanOr[Value] = Annotated[
    Annotated[bool, Tag("<boolean>")] | Annotated[Value, Tag("<other>")], _IS_BOOLEAN
]
type FoldCount = Annotated[Integer, Field(ge=3, le=10)]
type SampleSize = Annotated[Integer, Field(ge=30, le=1_000_000_000)]
type Scaling = Literal["rank", "standard", "minmax", "raw"]
type Baseline = Literal["prevalence", "logistic_regression", "xgboost", "saps2", "ensemble_saps2"]


@dataclass(frozen=True, config=_CONFIG)
class ThresholdRule:
    """How the decision threshold is chosen. Exactly one field is set."""

    risk: Annotated[Number, Field(gt=0, lt=1)] | None = None
    sensitivity: Annotated[Number, Field(gt=0, le=1)] | None = None
    alerts_per_1000: Annotated[Number, Field(gt=0, lt=1000)] | None = None

    @pydantic.model_validator(mode="after")
    def validate_one_rule(self) -> Self:
        if sum(value is not None for value in vars(self).values()) != 1:
            raise ValueError(f"needs exactly one of: {', '.join(vars(self))}")
        return self


@dataclass(frozen=True, config=_CONFIG)
class PlugInSettings:
    """A scikit-learn classifier, by its import path and constructor arguments."""

    name: str
    class_path: Annotated[str, Field(alias="class")]
    parameters: dict[str, Any] | None = None


type LearnerSetting = Annotated[
    Annotated[str, Tag("<text>")] | Annotated[PlugInSettings, Tag("<other>")], _IS_TEXT
]


@dataclass(frozen=True, config=_CONFIG)
class StudySettings:
    """How one study is fitted and evaluated. Each field is a key under `studies.<name>`."""

    # SQL reads these two as well, so macros/config validates them and always supplies their values.
    architecture: str = "extended"
    shortcut_checks: bool = True

    seed: Annotated[Integer, Field(ge=0, le=2**31 - 1)] = 1
    folds: FoldCount = 5
    learners: Annotated[Items[LearnerSetting], Field(min_length=1, max_length=20)] = (
        "xgboost", "lightgbm", "logistic_regression", "mlp",
    )  # fmt: skip
    # None leaves the choice to the architecture.
    second_level: Annotated[ItemSet[Literal["logistic", "xgboost"]], Field(min_length=1)] | None = None
    min_coverage: Annotated[Number, Field(ge=0, lt=1)] = 0.8
    outlier_share: Annotated[Number, Field(ge=0, le=0.2)] = 0.01
    scaling: Scaling = "rank"
    # None selects the best point of the MCC-F1 curve.
    threshold: ThresholdRule | None = None
    validation: ItemSet[Literal["temporal", "site"]] = ()
    baselines: ItemSet[Baseline] = ("prevalence", "logistic_regression", "xgboost", "saps2", "ensemble_saps2")
    explanations: StrictBool = True
    bootstrap_resamples: Annotated[Integer, Field(ge=100, le=10_000)] = 1000
    recalibrate: Literal["intercept", "intercept_and_slope"] | None = None
    trained_here: StrictBool = False

    def get_learner_names(self) -> list[str]:
        return [learner if isinstance(learner, str) else learner.name for learner in self.learners]

    def get_plug_ins(self) -> list[PlugInSettings]:
        return [learner for learner in self.learners if isinstance(learner, PlugInSettings)]


# The fields of StudySettings that a study with `use_model` may set.
STORED_MODEL_SETTINGS = (
    "recalibrate",
    "trained_here",
    "explanations",
    "bootstrap_resamples",
    "folds",
    "seed",
)


@dataclass(frozen=True, config=_CONFIG)
class SampleSizeSettings:
    sizes: Annotated[UniqueItems[SampleSize], Field(min_length=1, max_length=40)] | None = None
    parameters: Annotated[Integer, Field(ge=1, le=1_000_000)] | None = None


@dataclass(frozen=True, config=_CONFIG)
class ClassRatioSettings:
    event_percents: (
        Annotated[UniqueItems[Annotated[Integer, Field(ge=1, le=99)]], Field(min_length=2, max_length=20)]
        | None
    ) = None
    size: SampleSize | None = None


@dataclass(frozen=True, config=_CONFIG)
class DesignSettings:
    """The keys under `studies.<name>.design`. True selects an analysis with its defaults."""

    learner: str = "ensemble"
    folds: FoldCount | None = None
    # SQL builds the window grid, so macros/config validates this one.
    window: dict[str, Any] | None = None
    sample_size: BooleanOr[SampleSizeSettings] | None = None
    class_ratio: BooleanOr[ClassRatioSettings] | None = None
    scaling: BooleanOr[Annotated[UniqueItems[Scaling], Field(min_length=2, max_length=4)]] | None = None

    @pydantic.model_validator(mode="after")
    def validate_has_analysis(self) -> Self:
        if not (self.window or self.sample_size or self.class_ratio or self.scaling):
            raise ValueError("turns on no analysis. Give it window, sample_size, class_ratio or scaling")
        return self


@dataclass(frozen=True, config=_CONFIG)
class OutputSettings:
    """The top-level vars that say where outputs go. They change no result."""

    report_path: PathText = "reports"
    internal_report: StrictBool = False
    publish_path: BooleanOr[PathText] = True
    model_store: PathText = "model_store"
    score_log: PathText | None = None
    design_cache: PathText = "design_cache"

    @pydantic.field_validator("model_store", "score_log")
    @classmethod
    def validate_survives_clean(cls, path: str | None) -> str | None:
        if re.match(r"(\./)?(target|logs)(/|$)", path or ""):
            raise ValueError(f'is in a directory that dbt clean deletes: "{path}". Choose another path')
        return path

    def get_publish_path(self, database_path: Path | None) -> Path | None:
        """Return the path of the analysts' copy of `database_path`, or None if nothing is published."""
        if isinstance(self.publish_path, str):
            return Path(self.publish_path)
        if self.publish_path and database_path:
            return database_path.with_name(f"{database_path.stem}_results.duckdb")
        return None


def parse_settings[Settings](
    settings_type: type[Settings], values: Mapping[Any, Any], key_path: str, sql_keys: Collection[str] = ()
) -> Settings:
    """Validate `values`, which are at `key_path` in the vars. A null value selects the default.

    `sql_keys` are the other valid keys at `key_path`, for the message about an unknown key.
    """
    names = [field.name for field in fields(settings_type)]  # type: ignore[arg-type]
    if unknown := [key for key in values if key not in names]:
        valid_keys = ", ".join(sorted({*names, *sql_keys}))
        raise ValidationError(f'{key_path} has no setting "{unknown[0]}". It takes: {valid_keys}.')
    try:
        return settings_type(**{key: value for key, value in values.items() if value is not None})
    except pydantic.ValidationError as error:
        raise ValidationError(_format_error(error.errors()[0], key_path)) from None


def dump_settings(settings: Any) -> dict[str, Any]:
    """Return `settings` as JSON-compatible values, under the keys that users write."""
    return dict(pydantic.TypeAdapter(type(settings)).dump_python(settings, mode="json", by_alias=True))


def parse_study_settings(settings_json: str) -> StudySettings:
    """Return the Python settings in `settings_json`, a value of the column `studies.settings`."""
    values = json.loads(settings_json)
    return parse_settings(
        StudySettings, {field.name: values[field.name] for field in fields(StudySettings)}, "settings"
    )


def _format_error(error: Mapping[str, Any], key_path: str) -> str:
    keys = [key for key in error["loc"] if isinstance(key, str) and not key.startswith("<")]
    if error["type"] == "unexpected_keyword_argument":
        return f'{".".join(filter(None, [key_path, *keys[:-1]]))} has no setting "{keys[-1]}".'
    key_path = ".".join(filter(None, [key_path, *keys]))
    match error["type"]:
        case "missing":
            return f"{key_path} is required."
        case "value_error":
            return f"{key_path} {error['ctx']['error']}."
        case "too_long":
            return f"{key_path} has {len(error['input']):,} items. The limit is {error['ctx']['max_length']}."
        case "too_short":
            return f"{key_path} needs at least {error['ctx']['min_length']} item(s)."
        case "string_too_short":
            return f"{key_path} is empty. Give it a value, or leave it out."
        case "dataclass_type":
            return f"{key_path} must be a mapping, not {error['input']!r:.200}."
    return f"{key_path} {error['msg'].replace('Input should', 'must')}, not {error['input']!r:.200}."
