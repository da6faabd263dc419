"""The benchmarks depend on the project's layout and library, so a change to either can break them alone."""

import json
import subprocess
import sys

from harness import ROOT

BENCHMARKS = ROOT / "benchmarks"


def test_every_benchmark_can_be_imported():
    module_names = ", ".join(path.stem for path in BENCHMARKS.glob("*.py"))
    subprocess.run([sys.executable, "-c", f"import {module_names}"], cwd=BENCHMARKS, check=True)


def test_scale_benchmark_times_every_stage_of_a_build():
    study = {
        "architecture": "paper",
        "folds": 3,
        "learners": ["logistic_regression"],
        "baselines": [],
        "shortcut_checks": False,
        "explanations": False,
        "bootstrap_resamples": 100,
    }
    command = [sys.executable, BENCHMARKS / "scale.py", "--rows", "1e5", "--shapes", "short_stays"]
    command += ["--study", json.dumps(study), "--skip", "tests", "sweep", "unchanged", "scoring", "csv"]
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    stages = {line.split("|")[1].strip() for line in output.splitlines() if line.startswith("| ")}
    assert stages >= {"Staging", "Events and features", "Audits", "Fitting", "Evidence", "Whole build"}
