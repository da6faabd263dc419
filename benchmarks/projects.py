"""Sets up an isolated dbt project, so that no benchmark reads a developer's vars.yml or database."""

import json
import os
import sys
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
DBT = Path(sys.executable).with_name("dbt")
DATABASE_NAME = "wardcast.duckdb"
PROJECT_ENTRIES = ("dbt_project.yml", "analyses", "macros", "models", "python_models", "seeds", "tests")
EXCLUDE_TESTS = ("--exclude-resource-type", "test")


def prepare_project(
    directory: Path, settings: dict[str, Any], memory_limit: str | None = None, checkout: Path = ROOT
) -> dict[str, str]:
    """Link the dbt project of `checkout` into `directory`/project, and return the environment that selects it.

    The database, logs and parse cache go in `directory`, so a new `directory` gives a first build.
    """
    project_directory = directory / "project"
    project_directory.mkdir(parents=True, exist_ok=True)
    for name in PROJECT_ENTRIES:
        (project_directory / name).unlink(missing_ok=True)
        (project_directory / name).symlink_to(checkout / name)

    output: dict[str, Any] = {"type": "duckdb", "path": str(directory / DATABASE_NAME), "threads": 2}
    if memory_limit:
        output["settings"] = {"memory_limit": memory_limit}
    profiles = {"wardcast": {"target": "local", "outputs": {"local": output}}}
    (project_directory / "profiles.yml").write_text(json.dumps(profiles))
    # A large `dictionary` would exceed the operating system's limit on the length of a --vars argument.
    (project_directory / "vars.yml").write_text(json.dumps({"vars": settings}))
    return os.environ | {
        "PYTHONPATH": str(checkout / "src"),
        "DBT_PROJECT_DIR": str(project_directory),
        "DBT_PROFILES_DIR": str(project_directory),
        "DBT_TARGET_PATH": str(directory / "target"),
        "DBT_LOG_PATH": str(directory / "logs"),
    }
