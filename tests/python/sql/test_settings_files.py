"""Settings that dbt would ignore or overwrite raise an error that names the key."""

import sys

import pytest

from harness import Project, link_project
from sql_builds import try_build


class IsolatedProject(Project):
    """Uses `directory` as the dbt project directory, so that a test can write vars.yml."""

    def get_environment(self):
        return super().get_environment() | {"DBT_PROJECT_DIR": str(self.directory)}


@pytest.fixture
def project(tmp_path):
    return IsolatedProject(link_project(tmp_path))


@pytest.mark.parametrize(
    ("vars_text", "settings", "expected_message"),
    [
        ("vars: {omop_pth: /data}", {}, 'no setting "omop_pth". Did you mean omop_path?'),
        ("omop_path: /data", {}, 'vars.yml has "omop_path" at its top level'),
        ("var: {omop_path: /data}", {}, 'vars.yml has "var" at its top level'),
        ("vars: {vars: {omop_path: /data}}", {}, 'are wrapped in "vars:"'),
        ("", {"vars": {"omop_path": "/data"}}, 'in --vars or the settings file are wrapped in "vars:"'),
        ("vars: {study: {}}", {}, 'no setting "study". Did you mean studies?'),
        ("vars: {folds: 3}", {}, "folds is a setting of a study"),
        ("vars: {report_path: 3}", {}, "report_path must be a valid string, not 3"),
        ("vars: {decimal_mark: ., decimal_mark: .}", {}, "decimal_mark is given twice in vars.yml"),
    ],
)
def test_misplaced_or_invalid_var_raises_error_with_key(vars_text, settings, expected_message, project):
    (project.directory / "vars.yml").write_text(vars_text)
    assert expected_message in try_build(project, None, "+wardcast_variables", **settings)
    assert project.list_tables("main") == []


def test_duplicate_key_in_command_line_vars_raises_error(project, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["dbt", "build", "--vars", "studies: {}\nstudies: {}"])
    assert "studies is given twice in --vars" in try_build(project, None, "+wardcast_variables")
