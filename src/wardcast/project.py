"""Creates a study project that uses the installed wardcast as a dbt package, and runs dbt in-process."""

import json
import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

import yaml

from wardcast.exceptions import ValidationError
from wardcast.sources.settings_files import YAML_LOADER

_LIBRARY_DIRECTORY = Path(__file__).resolve().parent


def get_package_directory() -> Path:
    """Return the directory of wardcast's dbt package: the checkout, or the copy in the wheel."""
    return (
        _LIBRARY_DIRECTORY.parents[1]
        if _LIBRARY_DIRECTORY.parent.name == "src"
        else _LIBRARY_DIRECTORY.with_name("wardcast_dbt")
    )


def create_project(directory: Path) -> str:
    """Create a project in `directory` and run `dbt deps`. Return the instructions for the user."""
    from dbt.cli.main import dbtRunner

    if directory.exists() and (not directory.is_dir() or any(directory.iterdir())):
        raise ValidationError(f"{directory} already exists and is not an empty directory. Specify a new one.")
    (directory / "models").mkdir(parents=True)
    shutil.copy(_LIBRARY_DIRECTORY / "starter/dbt_project.yml", directory)
    shutil.copy(_LIBRARY_DIRECTORY / "starter/vars.yml", directory)
    shutil.copy(_LIBRARY_DIRECTORY / "starter/gitignore", directory / ".gitignore")
    shutil.copy(get_package_directory() / "profiles.yml", directory)
    (directory / "packages.yml").write_text(
        f"packages:\n  - local: {json.dumps(str(get_package_directory()))}\n"
    )

    project_path = str(directory.resolve())
    deps_result = dbtRunner().invoke(
        ["deps", "--quiet", "--project-dir", project_path, "--profiles-dir", project_path]
    )
    if not deps_result.success:
        raise ValidationError(f"dbt deps failed in {directory}: {deps_result.exception}")
    return f"Run dbt build in {directory}. Its data and studies are set in vars.yml."


def run_dbt(settings_path: Path | None, arguments: Sequence[str]) -> None:
    """Run dbt in this process, with the YAML file at `settings_path`, if any, as its `--vars`.

    A shell cannot pass the same text to dbt, because Linux limits one argument to 128 KB.
    """
    from dbt.cli.main import cli

    # dbt would keep only the last --vars.
    if any(argument.partition("=")[0] == "--vars" for argument in arguments):
        raise ValidationError(f"--vars cannot be combined with {settings_path}. Put those vars in the file.")
    # dbt and the check for duplicate keys both read sys.argv.
    sys.argv = ["dbt", *arguments, *(["--vars", _read_settings(settings_path)] if settings_path else [])]
    cli()


def run_scoring(settings_path: Path | None, day_count: float) -> None:
    """Build the scores of current patients, in a database and a parse cache that no other build uses."""
    os.environ["WARDCAST_SCORING_DAYS"] = str(day_count)
    os.environ["WARDCAST_DB"] = str(get_sibling_database_path("scoring"))
    os.environ["DBT_TARGET_PATH"] = str(Path(os.environ.get("DBT_TARGET_PATH", "target")) / "scoring")
    run_dbt(settings_path, ["build", "--select", "+wardcast_int_scoring_summary"])


def get_sibling_database_path(suffix: str) -> Path:
    """Return the path of the database in the default profile, with `suffix` added to its name."""
    database_path = Path(os.environ.get("WARDCAST_DB", "wardcast.duckdb"))
    return database_path.with_name(f"{database_path.stem}_{suffix}.duckdb")


def _read_settings(path: Path) -> str:
    try:
        settings = path.read_text(encoding="utf-8-sig")
        # dbt's message for invalid YAML has no line number.
        yaml.compose(settings, YAML_LOADER)
    except (UnicodeDecodeError, yaml.YAMLError) as error:
        raise ValidationError(f"{path} is not YAML in UTF-8: {error}") from None
    return settings
