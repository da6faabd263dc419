"""Measures the time and peak memory of each stage of `dbt build`, by size and shape of generated source.

dbt runs one model at a time, so that the times of the stages add up to that of the build.
--record writes the stages of the first shape to NAME.json, and the totals of the others to NAME_shapes.json.
"""

import argparse
import json
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from measurements import Table, add_record_option, report_table
from processes import Interval, Usage, run_dbt
from projects import EXCLUDE_TESTS
from sources import SHAPES, Shape, write_source

STARTUP, SETTINGS, STAGING = "dbt's start and parse", "Settings", "Staging"
SWEEP, TESTS, WHOLE_BUILD = "A sweep of sample sizes", "dbt's tests", "Whole build"
# The keys are the directories of models/ and python_models/.
STAGE_BY_DIRECTORY = {
    "config": SETTINGS,
    "dictionary": SETTINGS,
    "demo": STAGING,
    "staging": STAGING,
    "stays": "Stays and episodes",
    "episodes": "Stays and episodes",
    "events": "Events and features",
    "features": "Events and features",
    "quality": "Audits",
    "training": "Fitting",
    "evaluation": "Evidence",
    "export": "Report and the analysts' copy",
}
BUILD_STAGES = tuple(dict.fromkeys([STARTUP, *STAGE_BY_DIRECTORY.values(), SWEEP, TESTS]))
OPTIONAL_STEPS = ("tests", "sweep", "unchanged", "scoring", "csv")
SWEEP_DESIGN = {"sample_size": True, "learner": "logistic_regression", "folds": 3}


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_gigabytes: float | None = None

    @classmethod
    def from_usage(cls, usage: Usage) -> Cost:
        return cls(usage.seconds, usage.get_peak_gigabytes())

    def __str__(self) -> str:
        return f"{self.seconds:.0f}" + (f" ({self.peak_gigabytes:.1f})" if self.peak_gigabytes else "")


# The cost of each stage, by the row count of the source.
type CostsBySize = dict[int, dict[str, Cost]]


def get_stage(node: dict[str, Any]) -> str:
    """Return the stage of `node`, which is an entry of dbt's manifest."""
    if node["resource_type"] in ("test", "unit_test"):
        return TESTS
    if node["resource_type"] != "model":
        return SETTINGS
    if "_design_" in node["name"]:
        return SWEEP
    return STAGE_BY_DIRECTORY[Path(node["original_file_path"]).parts[1]]


def read_stage_costs(build_directory: Path, usage: Usage) -> dict[str, Cost]:
    """Divide `usage` among the stages, by the timings of the last dbt invocation in `build_directory`."""
    manifest = json.loads((build_directory / "target/manifest.json").read_text(encoding="utf-8"))
    run_results = json.loads((build_directory / "target/run_results.json").read_text(encoding="utf-8"))
    nodes = manifest["nodes"] | manifest["unit_tests"]
    seconds = defaultdict[str, float](float)
    intervals = defaultdict[str, list[Interval]](list)
    for result in run_results["results"]:
        if node := nodes.get(result["unique_id"]):
            stage = get_stage(node)
            seconds[stage] += result["execution_time"]
            for timing in result["timing"]:
                start, end = (datetime.fromisoformat(timing[key]) for key in ("started_at", "completed_at"))
                intervals[stage].append((start.timestamp(), end.timestamp()))
    return {STARTUP: Cost(usage.seconds - sum(seconds.values()))} | {
        stage: Cost(seconds[stage], usage.get_peak_gigabytes(intervals[stage]))
        for stage in BUILD_STAGES
        if stage in seconds
    }


def measure_stages(
    directory: Path, row_count: int, shape: Shape, options: argparse.Namespace
) -> Iterator[tuple[str, Cost]]:
    def run_build(name: str, settings: dict[str, Any], selector: str | None = None) -> Usage:
        arguments = ["build", "--threads", "1", *(["--select", selector] if selector else [])]
        if "tests" in options.skip:
            arguments += EXCLUDE_TESTS
        return run_dbt(directory / name, settings, *arguments, memory_limit=options.memory_limit)

    settings = shape.make_settings(write_source(directory / "parquet", row_count, shape), **options.study)
    if not options.sql_only and "sweep" not in options.skip:
        settings["studies"]["study_0"]["design"] = SWEEP_DESIGN
    usage = run_build("training", settings, "+path:models/quality" if options.sql_only else None)
    yield from read_stage_costs(directory / "training", usage).items()
    yield WHOLE_BUILD, Cost.from_usage(usage)
    if options.sql_only:
        return

    if "unchanged" not in options.skip:
        yield "Unchanged rebuild", Cost.from_usage(run_build("training", settings))
    # A source with too few stays gives no stored model.
    model_path = next(directory.glob("training/model_store/study_0/*"), None)
    if model_path and "scoring" not in options.skip:
        scoring_settings = settings | {"studies": {"scored": {"use_model": str(model_path)}}}
        usage = run_build("scoring", scoring_settings, "+wardcast_scores")
        yield "Scoring with a stored model", Cost.from_usage(usage)
    if "csv" not in options.skip:
        for extension, label in [("csv", "CSV"), ("csv.gz", "gzipped CSV")]:
            source_directory = write_source(directory / extension, row_count, shape, extension)
            name = f"from_{extension}"
            usage = run_build(name, shape.make_settings(source_directory), "+wardcast_stg_omop__measurement")
            yield f"Staging `measurement` from {label}", read_stage_costs(directory / name, usage)[STAGING]


def make_stage_table(shape_name: str, costs_by_size: CostsBySize) -> Table:
    rows = [
        [stage, *(str(costs.get(stage, "–")) for costs in costs_by_size.values())]
        for stage in max(costs_by_size.values(), key=len)
    ]
    return Table([f"`{shape_name}`: seconds (peak GB)", *(f"{size:,} rows" for size in costs_by_size)], rows)


def make_shape_table(costs_by_shape: dict[str, CostsBySize], row_counts: list[int]) -> Table:
    rows = []
    for shape_name, costs_by_size in costs_by_shape.items():
        costs = costs_by_size[max(row_counts)]
        seconds, stage = max((costs[stage].seconds, stage) for stage in BUILD_STAGES if stage in costs)
        totals = [str(costs_by_size[row_count][WHOLE_BUILD]) for row_count in row_counts]
        rows.append([f"`{shape_name}`", *totals, f"{stage}, {seconds:.0f}"])
    size_columns = [f"{row_count:,} rows" for row_count in row_counts]
    return Table(["Seconds (peak GB)", *size_columns, f"Longest stage at {max(row_counts):,} rows"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rows", nargs="+", type=float, default=[1e5, 1e6, 1e7], help="rows of measurement")
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--study", type=json.loads, default={}, help="study settings, as JSON")
    parser.add_argument("--sql-only", action="store_true", help="stop after the audits")
    parser.add_argument("--skip", nargs="+", choices=OPTIONAL_STEPS, default=[], help="steps to leave out")
    parser.add_argument("--memory-limit", help="DuckDB's memory_limit, such as 4GB")
    add_record_option(parser, "scale")
    options = parser.parse_args()

    row_counts = [int(row_count) for row_count in options.rows]
    first_shape, *other_shapes = options.shapes
    costs_by_shape = defaultdict[str, CostsBySize](dict)
    for shape_name in options.shapes:
        for row_count in row_counts:
            with tempfile.TemporaryDirectory() as temporary_directory:
                stages = measure_stages(Path(temporary_directory), row_count, SHAPES[shape_name], options)
                costs_by_shape[shape_name][row_count] = dict(stages)
        table = make_stage_table(shape_name, costs_by_shape[shape_name])
        report_table(table, options.record if shape_name == first_shape else None)
    if other_shapes:
        table = make_shape_table({name: costs_by_shape[name] for name in other_shapes}, row_counts)
        report_table(table, options.record and f"{options.record}_shapes")


if __name__ == "__main__":
    main()
