"""Validates the settings that only Python reads, before any source table is read."""

import json
import re
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any

import pyarrow as pa
import yaml
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from wardcast.config import (
    STORED_MODEL_SETTINGS,
    DesignSettings,
    OutputSettings,
    StudySettings,
    dump_settings,
    parse_settings,
)
from wardcast.exceptions import ValidationError
from wardcast.ml.ensemble_specs import ENSEMBLE, PAPER_FEATURE_SETS, PLAIN_FEATURE_SET
from wardcast.ml.learners.plug_in import PlugInLearner
from wardcast.ml.learners.registry import LEARNERS
from wardcast.sources.text_copies import get_database_path

_SCHEMA = pa.schema(dict.fromkeys(["study", "settings", "design", "validation_error"], pa.string()))


def validate_settings(
    session: DuckDBPyConnection, studies: DuckDBPyRelation, request: DuckDBPyRelation
) -> pa.Table:
    """Return each study's settings with all defaults, or one row with a `validation_error`.

    dbt would print an exception with its traceback, so the model's post-hook raises the error instead.
    """
    rows = studies.filter("not is_grid_point").select("key_path, settings, python_settings").fetchall()
    [(var_names,)] = request.select("var_names").fetchall()
    try:
        validate_var_names(json.loads(var_names))
        validate_output_paths(load_output_settings(request), get_database_path(session))
        validated = [
            validate_study(key_path, json.loads(sql_values), yaml.safe_load(python_values))
            for key_path, sql_values, python_values in rows
        ]
    except ValidationError as error:
        return pa.Table.from_pylist([{"validation_error": str(error)}], _SCHEMA)
    return pa.Table.from_pylist(validated, _SCHEMA)


def parse_output_settings(settings_yaml: str) -> OutputSettings:
    return parse_settings(OutputSettings, yaml.safe_load(settings_yaml), key_path="")


def load_output_settings(relation: DuckDBPyRelation) -> OutputSettings:
    """Parse the column `output_settings` of `relation`, which has the same value in every row."""
    row = relation.select("output_settings").limit(1).fetchall()
    return parse_output_settings(row[0][0]) if row else OutputSettings()


def validate_var_names(var_names: list[str]) -> None:
    """dbt ignores a study setting that is given as a top-level var."""
    for field in fields(StudySettings):
        if field.name in var_names:
            raise ValidationError(f"{field.name} is a setting of a study. Put it under studies.<name>.")


def validate_output_paths(settings: OutputSettings, database_path: Path | None) -> None:
    """DuckDB names an attached database after its file, so the three databases need distinct file names."""
    publish_path = settings.get_publish_path(database_path)
    if publish_path and database_path and publish_path.name == database_path.name:
        raise ValidationError(f"publish_path must not have the name of the database, {database_path.name}.")
    names = [path.name for path in (database_path, publish_path) if path]
    if settings.score_log and Path(settings.score_log).name in names:
        raise ValidationError(
            f"score_log must not have the name of the database or of its copy: {' or '.join(names)}."
        )


def validate_study(
    key_path: str, sql_values: dict[str, Any], python_values: dict[str, Any]
) -> dict[str, Any]:
    """Return one study's row. Jinja has validated `sql_values`, and `python_values` are the other keys."""
    python_values = dict(python_values)
    design_values = python_values.pop("design", None)
    shared_values = {
        field.name: sql_values[field.name] for field in fields(StudySettings) if field.name in sql_values
    }
    sql_keys = {*sql_values, "design"} - {"study"}
    settings = parse_settings(StudySettings, python_values | shared_values, key_path, sql_keys)
    if error := next(_find_errors(settings, sql_values, python_values), None):
        raise ValidationError(f"{key_path}.{error}.")

    row = {
        "study": sql_values["study"],
        "settings": json.dumps(sql_values | dump_settings(settings), sort_keys=True),
    }
    if design_values is None:
        return row
    design = parse_settings(DesignSettings, design_values, f"{key_path}.design")
    learner_names = dict.fromkeys([ENSEMBLE, *LEARNERS, *settings.get_learner_names()])
    if design.learner not in learner_names:
        raise ValidationError(
            f'{key_path}.design.learner must be one of {", ".join(learner_names)}, not "{design.learner}".'
        )
    return row | {"design": json.dumps(dump_settings(design), sort_keys=True)}


def _find_errors(
    settings: StudySettings, sql_values: dict[str, Any], python_values: dict[str, Any]
) -> Iterator[str]:
    """Yield a message, which starts with a key, for each conflict between settings that are valid alone."""
    if sql_values["use_model"] is None:
        for key in ("recalibrate", "trained_here"):
            if getattr(settings, key):
                yield f"{key} goes only with use_model"
    else:
        # The threshold comes from the stored model. macros/config rejects one that the user gives.
        for key in sorted(python_values.keys() - {*STORED_MODEL_SETTINGS, "threshold"}):
            yield f"{key} does not go with use_model, which fits no model"

    if "temporal" in settings.validation and sql_values["dates_shifted"]:
        yield (
            "validation includes temporal, but dates_shifted is true, so the dates do not order the episodes."
            " Remove temporal from validation"
        )
    if "temporal" not in settings.validation and sql_values["temporal_cut"]:
        yield "temporal_cut has no effect unless validation includes temporal"

    yield from _find_learner_errors(settings)
    # Supplied scores and base estimators share the column `predictions.model`.
    feature_sets = "|".join(["all", PLAIN_FEATURE_SET, *map("_".join, PAPER_FEATURE_SETS)])
    for score in sql_values["scores"]:
        match = re.fullmatch(f"(.+)_({feature_sets})", score)
        if match and match[1] in settings.get_learner_names():
            yield f"scores.{score} has the name of a built-in model. Choose another"


def _find_learner_errors(settings: StudySettings) -> Iterator[str]:
    names = settings.get_learner_names()
    for index, learner in enumerate(settings.learners):
        if names[index] in names[:index]:
            yield f'learners names "{names[index]}" twice'
        if isinstance(learner, str):
            if learner not in LEARNERS:
                yield f'learners must be one of {", ".join(LEARNERS)}, or a plug-in, not "{learner}"'
            continue
        try:
            PlugInLearner.from_settings(learner).make_estimator(seed=0)
        except ValueError as error:
            yield f"learners: {error}"
