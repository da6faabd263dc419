"""`wardcast import physionet2012`."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from wardcast.datasets.physionet2012 import sources
from wardcast.datasets.physionet2012.convert import ATTRIBUTION, convert_files
from wardcast.exceptions import ValidationError


def add_subparser(subparsers: argparse._SubParsersAction[Any]) -> None:
    summary = "the ICU stays of the PhysioNet Challenge 2012"
    parser = subparsers.add_parser(
        "physionet2012", help=summary, description=f"Writes {summary} as OMOP tables."
    )
    parser.add_argument(
        "directory",
        type=Path,
        nargs="?",
        default=Path("data/physionet2012"),
        help="a new directory (%(default)s)",
    )
    source_group = parser.add_mutually_exclusive_group()
    source_group.add_argument(
        "--source", type=Path, help="a directory of the challenge's files, instead of a download"
    )
    source_group.add_argument(
        "--url", default=sources.BASE_URL, help="the base URL of the download (%(default)s)"
    )
    parser.add_argument(
        "--sets",
        nargs="+",
        type=str.lower,
        choices=sources.SET_NAMES,
        help="the sets to import (default: all three, or all in --source)",
    )
    parser.set_defaults(run=run_import)


def run_import(options: argparse.Namespace) -> None:
    directory = options.directory.resolve()
    if directory.exists() and (directory.is_file() or any(directory.iterdir())):
        raise ValidationError(f"{options.directory} already exists. Remove it, or specify a new directory.")
    if directory == Path.cwd():
        raise ValidationError("The working directory cannot be replaced. Specify a new directory.")
    set_names = sorted(
        set(options.sets or (sources.find_sets(options.source) if options.source else sources.SET_NAMES))
    )

    # The temporary directory is on the same file system as `directory`, so the rename is atomic.
    directory.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=directory.parent, prefix=f".{directory.name}.") as temporary_directory:
        source = options.source or sources.download_sets(options.url, set_names, Path(temporary_directory))
        staging_directory = Path(temporary_directory, "omop")
        summary = convert_files(sources.read_sets(source, set_names), staging_directory)
        if directory.exists():
            directory.rmdir()
        staging_directory.rename(directory)
    print(f"Wrote {options.directory} from sets: {', '.join(set_names)}.\n\n{summary}\n\n{ATTRIBUTION}")
