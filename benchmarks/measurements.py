"""Reads and writes the files in benchmarks/results, from which figures.py renders docs/figures.md."""

import argparse
import json
import os
import platform
import shlex
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

from projects import ROOT

RESULTS_DIRECTORY = ROOT / "benchmarks/results"


@dataclass(frozen=True)
class Table:
    columns: list[str]
    rows: list[list[str]]
    # Sentences that are true of this run only. Text that is true of every run belongs in figures.md.jinja.
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        for row in self.rows:
            if len(row) != len(self.columns):
                raise ValueError(f"row {row} has {len(row)} values, but columns has {len(self.columns)}.")

    def format_markdown(self) -> str:
        header, *body = (f"| {' | '.join(row)} |" for row in [self.columns, *self.rows])
        return "\n".join([header, "|---" * len(self.columns) + "|", *body])


@dataclass(frozen=True)
class Measurement:
    command: str
    machine: str
    commit: str
    table: Table


def read_measurement(path: Path) -> Measurement:
    fields = json.loads(path.read_text(encoding="utf-8"))
    return Measurement(**fields | {"table": Table(**fields["table"])})


def write_measurement(path: Path, measurement: Measurement) -> None:
    """Write one line per table row, so that a diff shows which rows changed."""

    def encode(value: str | list[str]) -> str:
        return json.dumps(value, ensure_ascii=False)

    def encode_lines(values: list[str] | list[list[str]]) -> str:
        return "[" + ",".join(f"\n      {encode(value)}" for value in values) + "\n    ]" if values else "[]"

    text = f"""{{
  "command": {encode(measurement.command)},
  "machine": {encode(measurement.machine)},
  "commit": {encode(measurement.commit)},
  "table": {{
    "columns": {encode(measurement.table.columns)},
    "rows": {encode_lines(measurement.table.rows)},
    "notes": {encode_lines(measurement.table.notes)}
  }}
}}
"""
    path.write_text(text, encoding="utf-8")


def add_record_option(parser: argparse.ArgumentParser, default_name: str) -> None:
    parser.add_argument(
        "--record",
        nargs="?",
        const=default_name,
        metavar="NAME",
        help=f"write benchmarks/results/NAME.json (default NAME: {default_name})",
    )


def report_table(table: Table, record_name: str | None) -> None:
    """Print `table`. If `record_name` is set, also write it with its command, machine and commit."""
    print(table.format_markdown(), *table.notes, sep="\n", end="\n\n", flush=True)
    if record_name:
        measurement = Measurement(format_command(sys.argv), describe_machine(), describe_commit(), table)
        write_measurement(RESULTS_DIRECTORY / f"{record_name}.json", measurement)
        print(f"Wrote {record_name}.json. Run python benchmarks/figures.py to update docs/figures.md.")


def format_command(argv: list[str]) -> str:
    """Absolute paths are made relative to the checkout or replaced, because the command is published."""

    def remove_local_path(argument: str) -> str:
        if argument.startswith("--") and "=" in argument:
            option, value = argument.split("=", 1)
            return f"{option}={remove_local_path(value)}"
        path = Path(argument)
        if not path.is_absolute():
            return argument
        return str(path.relative_to(ROOT)) if path.is_relative_to(ROOT) else f"path/to/{path.name}"

    script, *arguments = argv
    return shlex.join(["python", f"benchmarks/{Path(script).name}", *map(remove_local_path, arguments)])


def describe_machine() -> str:
    cpu_info = Path("/proc/cpuinfo")
    lines = cpu_info.read_text().splitlines() if cpu_info.exists() else []
    model_names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    processor = next(model_names, platform.machine())
    memory_gigabytes = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 1e9
    return f"{os.process_cpu_count()} cores of {processor}, with {memory_gigabytes:.0f} GB"


def describe_commit() -> str:
    def run_git(*arguments: str) -> str:
        return subprocess.check_output(["git", *arguments], cwd=ROOT, text=True).strip()

    if not (ROOT / ".git").exists():
        return "not recorded"
    commit = run_git("rev-parse", "--short", "HEAD")
    has_changes = run_git("status", "--porcelain", "--", ".", ":!benchmarks/results", ":!docs", ":!README.md")
    return f"{commit}, with uncommitted changes" if has_changes else commit
