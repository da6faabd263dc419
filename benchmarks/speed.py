"""Times whole processes against the speed targets, in this checkout, an earlier revision and two peers.

python benchmarks/speed.py data_directory work_directory

data_directory has icu2012/omop and mimic_demo/omop. Each finished measurement is saved in work_directory,
so the same command resumes an interrupted run. The earlier revision takes most of the time.
"""

import argparse
import json
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from measurements import Table, add_record_option, describe_commit, report_table
from peers import run_in_subprocess
from processes import Usage, run_dbt, run_process
from projects import DBT, EXCLUDE_TESTS, ROOT, prepare_project
from replicas import CURRENT_ADMISSION_AT, write_replicas
from sources import SHAPES, write_source

DEATH_AT_48H = {"window_after_hours": 48, "outcome": "hospital_death"}
FEATURES_ONLY = ("build", "--select", "+wardcast_features", *EXCLUDE_TESTS)


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_gigabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.0f} s, {self.peak_gigabytes:.1f} GB"


@dataclass(frozen=True)
class Benchmark:
    data_directory: Path
    work_directory: Path
    reference_revision: str

    def measure(self, name: str, run: Callable[[], Usage]) -> Cost:
        """Return the saved cost of `name`. If there is none, call `run` and save its cost."""
        path = self.work_directory / f"{name}.json"
        if not path.exists():
            usage = run()
            path.write_text(json.dumps([usage.seconds, usage.get_peak_gigabytes()]))
        cost = Cost(*json.loads(path.read_text()))
        print(f"{name}: {cost}", file=sys.stderr, flush=True)
        return cost

    def get_checkout(self, revision: str | None) -> Path:
        """Return a directory with the files of `revision`, or this checkout if that is None."""
        checkout = self.work_directory / f"checkout_{revision}" if revision else ROOT
        if not checkout.exists():
            archive = subprocess.check_output(["git", "archive", str(revision)], cwd=ROOT)
            checkout.mkdir(parents=True)
            subprocess.run(["tar", "--extract"], input=archive, cwd=checkout, check=True)
        return checkout

    def get_build_directory(self, name: str, revision: str | None) -> Path:
        return self.work_directory / f"{name}_{revision or describe_commit().partition(',')[0]}"

    def measure_build(
        self, name: str, settings: dict[str, Any], *arguments: str, revision: str | None = None, is_rebuild: bool = False
    ) -> Cost:  # fmt: skip
        directory = self.get_build_directory(name, revision)

        def run_build() -> Usage:
            if not is_rebuild:
                shutil.rmtree(directory, ignore_errors=True)
            return run_dbt(directory, settings, *arguments or ["build"], checkout=self.get_checkout(revision))

        return self.measure(directory.name + "_rebuild" * is_rebuild, run_build)

    def get_replicas(self, replica_count: int, current_count: int = 0) -> Path:
        directory = self.work_directory / f"icu2012_x{replica_count}_{current_count}"
        return write_replicas(self.data_directory / "icu2012/omop", directory, replica_count, current_count)

    def get_icu2012_settings(self) -> dict[str, Any]:
        return {"omop_path": str(self.data_directory / "icu2012/omop"), "studies": {"death": DEATH_AT_48H}}


# The work, its cost, the name of what it is compared with, that cost, and the target of cost / that cost.
type Comparison = tuple[str, Cost, str, Cost, float | None]


def compare_features(benchmark: Benchmark) -> list[Comparison]:
    source = benchmark.get_replicas(30)
    study = DEATH_AT_48H | {"architecture": "paper", "shortcut_checks": False}
    cost = benchmark.measure_build(
        "features", {"omop_path": str(source), "studies": {"death": study}}, *FEATURES_ONLY
    )
    bare_query = benchmark.measure("bare_query", lambda: run_in_subprocess("run_bare_query", source))
    pandas_path = benchmark.work_directory / "pandas.parquet"
    pandas = benchmark.measure("pandas", lambda: run_in_subprocess("run_pandas", source, pandas_path))
    work = "Five aggregates of 103 million rows"
    return [(work, cost, "A bare query", bare_query, 8), (work, cost, "pandas", pandas, 1 / 2)]


def compare_with_reference(
    benchmark: Benchmark,
    work: str,
    name: str,
    settings: dict[str, Any],
    speedup: float,
    is_rebuild: bool = False,
) -> Comparison:
    reference_cost, cost = (
        benchmark.measure_build(name, settings, revision=revision, is_rebuild=is_rebuild)
        for revision in (benchmark.reference_revision, None)
    )
    return work, cost, benchmark.reference_revision, reference_cost, 1 / speedup


def compare_icu2012(benchmark: Benchmark) -> list[Comparison]:
    settings = benchmark.get_icu2012_settings()
    return [
        compare_with_reference(benchmark, "The default build on PhysioNet 2012", "icu2012", settings, 2.8),
        compare_with_reference(benchmark, "The same, unchanged", "icu2012", settings, 3, is_rebuild=True),
    ]


def compare_mimic_demo(benchmark: Benchmark) -> list[Comparison]:
    settings = {"omop_path": str(benchmark.data_directory / "mimic_demo/omop")}
    return [
        compare_with_reference(benchmark, "The default build on the MIMIC-IV demo", "mimic", settings, 2.5)
    ]


def compare_demo(benchmark: Benchmark) -> list[Comparison]:
    return [compare_with_reference(benchmark, "The demo's `dbt build`", "demo", {}, 3)]


def measure_scoring(benchmark: Benchmark, replica_count: int, revision: str | None) -> Cost:
    """Time a routine run, which follows a run on other data. The model is the one that the earlier revision fitted.

    That revision has no scoring command, so it runs `dbt build` and selects the same episodes by their dates.
    """
    directory = benchmark.get_build_directory(f"scoring_x{replica_count}", revision)

    def run_scoring() -> Usage:
        benchmark.measure_build(
            "icu2012", benchmark.get_icu2012_settings(), revision=benchmark.reference_revision
        )
        [model] = benchmark.get_build_directory("icu2012", benchmark.reference_revision).glob(
            "model_store/death/*"
        )
        study = {"use_model": str(model), "eligibility": {"from": CURRENT_ADMISSION_AT[:10]}}
        settings = {"omop_path": "omop", "score_log": "score_log.duckdb", "studies": {"death": study}}
        shutil.rmtree(directory, ignore_errors=True)
        environment = prepare_project(directory, settings, checkout=benchmark.get_checkout(revision))
        command = (DBT, "build") if revision else (DBT.with_name("wardcast"), "score")
        for source in (
            benchmark.get_replicas(1, current_count=100),
            benchmark.get_replicas(replica_count, 200),
        ):
            (directory / "omop").unlink(missing_ok=True)
            (directory / "omop").symlink_to(source)
            usage = run_process(*command, cwd=directory, env=environment, stdout=subprocess.DEVNULL)
        return usage

    return benchmark.measure(directory.name, run_scoring)


def compare_scoring(benchmark: Benchmark) -> list[Comparison]:
    revision, work = benchmark.reference_revision, "Scoring 200 patients beside 17 million rows"
    reference_cost, cost = measure_scoring(benchmark, 5, revision), measure_scoring(benchmark, 5, None)
    return [
        (work, cost, revision, reference_cost, 1 / 5),
        (work, cost, "Beside 3.4 million rows", measure_scoring(benchmark, 1, None), 1.3),
    ]


def compare_ten_windows(benchmark: Benchmark) -> list[Comparison]:
    def measure_windows(hours: list[int]) -> Cost:
        studies = {"death": DEATH_AT_48H | {"window_after_hours": hours}}
        settings = {"omop_path": str(benchmark.get_replicas(3)), "studies": studies}
        return benchmark.measure_build(f"windows_{len(hours)}", settings, *FEATURES_ONLY)

    work = "The features of ten windows, from 10 million rows"
    return [(work, measure_windows(list(range(12, 49, 4))), "One window", measure_windows([48]), 2.5)]


def compare_shapes(benchmark: Benchmark) -> list[Comparison]:
    def measure_shape(shape_name: str, extension: str = "parquet") -> Cost:
        name, shape = f"{shape_name}_{extension}", SHAPES[shape_name]
        source = benchmark.work_directory / f"source_{name}"
        if not source.exists():
            write_source(source, 5_000_000, shape, extension)
        return benchmark.measure_build(
            name, shape.make_settings(source), *FEATURES_ONLY, "--select", "+path:models/quality"
        )

    reference_cost = measure_shape("short_stays")
    return [
        (
            f"The features and audits of 5 million rows: {label}",
            cost,
            "Short stays in Parquet",
            reference_cost,
            None,
        )
        for label, cost in [
            ("CSV", measure_shape("short_stays", "csv")),
            ("two-week stays of 100,000 rows", measure_shape("long_stays")),
            ("500 more variables", measure_shape("many_variables")),
        ]
    ]


WORKLOADS = {
    "features": compare_features,
    "icu2012": compare_icu2012,
    "mimic_demo": compare_mimic_demo,
    "demo": compare_demo,
    "scoring": compare_scoring,
    "ten_windows": compare_ten_windows,
    "shapes": compare_shapes,
}


def format_ratio(ratio: float) -> str:
    return f"{ratio:.1f} times as long" if ratio >= 1 else f"{1 / ratio:.1f} times faster"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data_directory", type=Path)
    parser.add_argument("work_directory", type=Path)
    parser.add_argument("--reference", default="41a4c4b", help="a git revision; default: %(default)s")
    parser.add_argument("--workloads", nargs="+", choices=WORKLOADS, default=list(WORKLOADS))
    add_record_option(parser, "speed")
    options = parser.parse_args()

    options.work_directory.mkdir(parents=True, exist_ok=True)
    benchmark = Benchmark(
        options.data_directory.resolve(), options.work_directory.resolve(), options.reference
    )
    rows = []
    for name in options.workloads:
        for work, cost, comparator, comparator_cost, target in WORKLOADS[name](benchmark):
            ratio = cost.seconds / comparator_cost.seconds
            verdict = (
                f"{format_ratio(target)}: {'met' if ratio <= target else 'missed'}" if target else "None"
            )
            rows.append([work, str(cost), f"{comparator}: {comparator_cost}", format_ratio(ratio), verdict])
    report_table(Table(["Work", "Cost", "Compared with", "Ratio", "Target"], rows), options.record)


if __name__ == "__main__":
    main()
