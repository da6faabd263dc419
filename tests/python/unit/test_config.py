"""The settings that pydantic validates."""

import json
import re
from dataclasses import fields
from pathlib import Path

import pytest

from harness import ROOT
from wardcast.config import (
    ClassRatioSettings,
    DesignSettings,
    OutputSettings,
    PlugInSettings,
    SampleSizeSettings,
    StudySettings,
    ThresholdRule,
    parse_study_settings,
)
from wardcast.exceptions import ValidationError
from wardcast.pipelines.settings import parse_output_settings, validate_output_paths, validate_study

SQL_VALUES = {
    "study": "mine", "architecture": "extended", "shortcut_checks": True, "use_model": None,
    "dates_shifted": False, "temporal_cut": None, "scores": {},
}  # fmt: skip


def validate_values(python_values, **sql_values):
    return validate_study("studies.mine", SQL_VALUES | sql_values, python_values)


def make_plug_in(class_path, parameters=None):
    return {"learners": [{"name": "custom", "class": class_path, "parameters": parameters}]}


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ({"fold": 3}, ' has no setting "fold". It takes: architecture, baselines'),
        ({"folds": 2}, ".folds must be greater than or equal to 3, not 2."),
        ({"folds": "5"}, ".folds must be a valid integer, not '5'."),
        ({"folds": True}, ".folds must be a valid integer, not True."),
        ({"min_coverage": float("nan")}, ".min_coverage must be"),
        ({"explanations": "no"}, ".explanations must be a valid boolean, not 'no'."),
        ({"scaling": "z"}, ".scaling must be 'rank', 'standard', 'minmax' or 'raw', not 'z'."),
        ({"bootstrap_resamples": 10**9}, ".bootstrap_resamples must be less than or equal to 10000"),
        ({"threshold": {}}, ".threshold needs exactly one of: risk, sensitivity, alerts_per_1000."),
        ({"threshold": {"risk": 0.1, "sensitivity": 0.5}}, ".threshold needs exactly one of"),
        ({"threshold": {"rsk": 0.1}}, '.threshold has no setting "rsk".'),
        ({"threshold": 0.2}, ".threshold must be a mapping, not 0.2."),
        ({"learners": []}, ".learners needs at least 1 item(s)."),
        ({"learners": ["mlp"] * 21}, ".learners has 21 items. The limit is 20."),
        ({"learners": ["mlp", "mlp"]}, '.learners names "mlp" twice.'),
        ({"learners": "forest"}, ".learners must be one of xgboost, lightgbm, logistic_regression, mlp"),
        ({"learners": [{"name": "custom"}]}, ".learners.class is required."),
        (make_plug_in("sklearn.svm.SVC", [1]), ".learners.parameters must be a valid dictionary"),
        (make_plug_in("sklearn.nowhere.Thing"), ".learners: learner class sklearn.nowhere.Thing cannot be imported"),
        (make_plug_in("collections.Counter"), ".learners: learner class collections.Counter is not a scikit-learn"),
        (make_plug_in("sklearn.linear_model.Ridge"), ".learners: learner class sklearn.linear_model.Ridge is not a classifier"),
        (make_plug_in("sklearn.svm.SVC", {"depth": 3}), ".learners: learner class sklearn.svm.SVC does not accept"),
        ({"recalibrate": "intercept"}, ".recalibrate goes only with use_model."),
        ({"design": {}}, ".design turns on no analysis"),
        ({"design": {"scalings": True}}, '.design has no setting "scalings"'),
        ({"design": {"scaling": ["raw", "raw"]}}, ".design.scaling has the item 'raw' twice."),
        ({"design": {"scaling": True, "learner": "forest"}}, ".design.learner must be one of ensemble, xgboost"),
        ({"design": {"sample_size": {"sizes": list(range(100, 141))}}}, ".design.sample_size.sizes has 41 items. The limit is 40."),
        ({"design": {"class_ratio": {"event_percents": [50, 100]}}}, ".design.class_ratio.event_percents must be less than or equal to 99"),
    ],
)  # fmt: skip
def test_invalid_value_raises_error_with_key_path(values, expected):
    with pytest.raises(ValidationError, match="^" + re.escape("studies.mine" + expected)):
        validate_values(values)


@pytest.mark.parametrize(
    ("values", "sql_values", "expected"),
    [
        ({"validation": "temporal"}, {"dates_shifted": True}, "dates_shifted is true"),
        ({}, {"temporal_cut": "2020-01-01"}, "temporal_cut has no effect"),
        ({}, {"scores": {"mlp_all": {}}}, "scores.mlp_all has the name of a built-in model"),
        ({"learners": "mlp"}, {"use_model": "model"}, "learners does not go with use_model"),
    ],
)
def test_conflict_with_sql_setting_raises_error(values, sql_values, expected):
    with pytest.raises(ValidationError, match=expected):
        validate_values(values, **sql_values)


def test_scalars_nulls_and_integers_are_normalized():
    values = make_plug_in("sklearn.svm.SVC") | {
        "validation": "site",
        "folds": None,
        "threshold": {"alerts_per_1000": 50},
    }
    assert parse_study_settings(validate_values(values)["settings"]) == StudySettings(
        learners=(PlugInSettings("custom", "sklearn.svm.SVC"),),
        validation=("site",),
        threshold=ThresholdRule(alerts_per_1000=50.0),
    )


def test_design_is_separate_from_study_settings():
    row = validate_values({"design": {"sample_size": {}, "scaling": True}})
    assert row["settings"] == validate_values({})["settings"]
    assert DesignSettings(**json.loads(row["design"])) == DesignSettings(
        sample_size=SampleSizeSettings(), scaling=True
    )


@pytest.mark.parametrize(
    ("settings_yaml", "expected"),
    [
        ("model_store: ''", "model_store is empty"),
        ("score_log: logs/scores.duckdb", "score_log is in a directory that dbt clean deletes"),
        ("score_log: other/wardcast.duckdb", "score_log must not have the name of the database"),
        ("score_log: wardcast_results.duckdb", "score_log must not have the name of the database"),
        ("publish_path: other/wardcast.duckdb", "publish_path must not have the name of the database"),
        ("report_path: 2024-01-01", "report_path must be a valid string"),
    ],
)
def test_invalid_output_path_raises_error(settings_yaml, expected):
    with pytest.raises(ValidationError, match=expected):
        validate_output_paths(parse_output_settings(settings_yaml), Path("wardcast.duckdb"))


@pytest.mark.parametrize(
    ("publish_path", "database_path", "expected"),
    [
        (True, Path("a/site.db"), Path("a/site_results.duckdb")),
        (True, None, None),
        (False, Path("site.db"), None),
        ("~/copy.duckdb", None, Path.home() / "copy.duckdb"),
    ],
)
def test_publish_path(publish_path, database_path, expected):
    assert OutputSettings(publish_path=publish_path).get_publish_path(database_path) == expected


def test_jinja_passes_every_output_setting():
    macro = (ROOT / "macros/config/site.sql").read_text().partition("macro get_output_setting_names")[2]
    assert re.findall(r"'(\w+)'", macro.partition("endmacro")[0]) == [
        field.name for field in fields(OutputSettings)
    ]


def test_settings_reference_has_every_declared_key():
    types = (
        StudySettings,
        ThresholdRule,
        DesignSettings,
        SampleSizeSettings,
        ClassRatioSettings,
        OutputSettings,
    )
    names = {field.name for settings_type in types for field in fields(settings_type)}
    for path in [*(ROOT / "macros/config").glob("*.sql"), ROOT / "macros/demo/demo_settings.sql"]:
        for spec in re.findall(r"(?s)macro get_\w+_spec\(.*?endmacro", path.read_text()):
            names |= set(
                re.findall(
                    r"'(\w+)': (?:\{'type'|dict\(|(?:text|ids|number|names|hours|age|positive)\b)", spec
                )
            )
    documented = set(
        re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", (ROOT / "docs/settings.md").read_text())))
    )
    assert len(names) > 100
    assert names - {"of", "keys"} - documented == set()
