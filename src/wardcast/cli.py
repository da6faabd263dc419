"""The `wardcast` command, for the tasks that dbt cannot run."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from wardcast import project
from wardcast.datasets.physionet2012 import command as physionet2012
from wardcast.exceptions import ValidationError


def build_parser() -> argparse.ArgumentParser:
    """Return the parser. Each subcommand sets `run` to a function that takes the parsed arguments."""
    parser = argparse.ArgumentParser(
        prog="wardcast", description="Utilities for a wardcast project. To run its studies, use dbt build."
    )
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    init_parser = subparsers.add_parser("init", help="create a study project that is ready for dbt build")
    init_parser.add_argument("directory", type=Path, help="a new or empty directory")
    init_parser.set_defaults(run=lambda options: print(project.create_project(options.directory)))
    path_parser = subparsers.add_parser(
        "path", help="print the directory of the dbt package, for packages.yml"
    )
    path_parser.set_defaults(run=lambda _: print(project.get_package_directory()))
    dbt_parser = subparsers.add_parser("dbt", help="run dbt with the vars in a settings file of any size")
    dbt_parser.add_argument("settings", type=Path, help="a YAML file, such as site.yml")
    dbt_parser.add_argument("arguments", nargs=argparse.REMAINDER, help="the arguments of dbt, such as build")
    dbt_parser.set_defaults(run=lambda options: project.run_dbt(options.settings, options.arguments))
    score_parser = subparsers.add_parser("score", help="score the current patients with the stored models")
    score_parser.add_argument("settings", type=Path, nargs="?", help="a YAML file that overrides vars.yml")
    score_parser.add_argument(
        "--days",
        type=float,
        default=7,
        help="also score ended stays with a prediction in the data's last DAYS days; default: %(default)s",
    )
    score_parser.set_defaults(run=lambda options: project.run_scoring(options.settings, options.days))
    export_parser = subparsers.add_parser(
        "export", help="write aggregate results as CSV, with small counts suppressed"
    )
    export_parser.add_argument("directory", type=Path, help="a new or empty directory")
    published_path = project.get_sibling_database_path("results")
    export_parser.add_argument("--database", type=Path, default=published_path, help="default: %(default)s")
    export_parser.add_argument("--study", action="append", default=[], help="a study to export; default: all")
    export_parser.set_defaults(run=_run_export)
    import_parser = subparsers.add_parser(
        "import", help="write an open data set as a directory of OMOP tables"
    )
    physionet2012.add_subparser(import_parser.add_subparsers(required=True, metavar="DATA_SET"))
    return parser


def _run_export(options: argparse.Namespace) -> None:
    # Imported lazily, because the statistical libraries take seconds to load.
    from wardcast.reporting.export import export_results

    print(export_results(options.database, options.directory, options.study))


def main(arguments: Sequence[str] | None = None) -> None:
    options = build_parser().parse_args(arguments)
    try:
        options.run(options)
    except (ValidationError, OSError) as error:
        sys.exit(f"wardcast: {error}")
