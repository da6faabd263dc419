"""Full builds are slow, so each runs once and is shared by every test and worker."""

import os
from pathlib import Path

import pytest
from filelock import FileLock

from harness import Installation, Project, get_real_data_path


@pytest.fixture(scope="session")
def shared_build(tmp_path_factory):
    base_directory = tmp_path_factory.getbasetemp()
    run_directory = base_directory.parent if "PYTEST_XDIST_WORKER" in os.environ else base_directory
    root = Path(os.environ.get("WARDCAST_TEST_BUILDS", run_directory))

    def get_build(name, *arguments, settings=None, env=None):
        project = Project(root / f"build_{name}")
        output_path = project.directory / "output.txt"
        with FileLock(root / f"{name}.lock"):
            if not project.directory.exists():
                output_path.write_text(
                    project.run_dbt("build", *arguments, settings=settings, env=env).stdout
                )
        assert output_path.exists(), f"the {name} build failed in an earlier test"
        return project

    return get_build


@pytest.fixture(scope="session")
def demo(shared_build):
    """The result of `dbt build` with no arguments, and with the dbt unit tests enabled."""
    return shared_build("demo", env={"WARDCAST_UNIT_TESTS": "1"})


@pytest.fixture(scope="session")
def icu2012(shared_build):
    """Hospital death at 48 hours on the PhysioNet 2012 stays, by both architectures."""
    study = {"window_after_hours": 48, "outcome": "hospital_death"}
    # These do not change the ensemble, and halve the time. The demo builds the full extended study.
    fast_settings = {"baselines": ["prevalence", "logistic_regression", "saps2"], "shortcut_checks": False}
    studies = {"mortality_48h": study | {"architecture": "paper"}, "extended_48h": study | fast_settings}
    settings = {"omop_path": str(get_real_data_path("icu2012/omop")), "studies": studies}
    return shared_build("icu2012", settings=settings)


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    return Installation(tmp_path_factory.mktemp("installed")).install_wheel()


@pytest.fixture(scope="module")
def single_worker():
    """Fit in the test's own process, which saves starting workers."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WARDCAST_WORKERS", "1")
        yield
