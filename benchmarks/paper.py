"""Repeats the EHR-ML paper's experiments on the PhysioNet 2012 stays, and writes docs/paper.md.

python benchmarks/paper.py data/paper/omop
"""

import argparse
import subprocess
from pathlib import Path

import duckdb
from jinja2 import Environment, StrictUndefined
from paper_claims import SIX_METRICS, evaluate_claims
from projects import DATABASE_NAME, DBT, ROOT, prepare_project

from wardcast.formatting import FILTERS

PAPER_SETTINGS = {
    "architecture": "paper",
    "window_after_hours": 48,
    "shortcut_checks": False,
    "explanations": False,
}
STUDIES = {
    "mortality": PAPER_SETTINGS
    | {
        "outcome": "hospital_death",
        "design": {
            "window": {"after_hours": [12, 24, 36, 48]},
            "sample_size": True,
            "class_ratio": True,
            "scaling": True,
        },
    },
} | {
    f"stay_over_{days}_days": PAPER_SETTINGS
    | {
        "outcome": {"stay_over_days": days},
        "baselines": ["prevalence"],
        "design": {"window": {"after_hours": [24, 24 * days]}},
    }
    for days in (7, 14)
}
SELECTOR = "+wardcast_design_summary +wardcast_comparisons"


def run_experiments(source_directory: Path, work_directory: Path) -> None:
    environment = prepare_project(work_directory, {"omop_path": str(source_directory), "studies": STUDIES})
    command = [str(DBT), "build", "--select", SELECTOR]
    subprocess.run(command, cwd=work_directory, env=environment, check=True)


def render_page(database: Path) -> str:
    environment = Environment(undefined=StrictUndefined, trim_blocks=True)
    environment.filters.update(FILTERS)
    template = environment.from_string(Path(__file__).with_name("paper.md.jinja").read_text(encoding="utf-8"))
    with duckdb.connect(database, read_only=True) as connection:
        return template.render(claims=evaluate_claims(connection), six_metrics=SIX_METRICS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("source", type=Path, help="sets A and B, from `wardcast import physionet2012`")
    parser.add_argument(
        "--work-directory", type=Path, default=ROOT / "data/paper", help="holds the database and design cache"
    )
    parser.add_argument("--page", type=Path, default=ROOT / "docs/paper.md", help="the output file")
    options = parser.parse_args()
    run_experiments(options.source.resolve(), options.work_directory.resolve())
    options.page.write_text(render_page(options.work_directory / DATABASE_NAME), encoding="utf-8")


if __name__ == "__main__":
    main()
