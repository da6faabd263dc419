"""Fits and experiments on a Dask cluster of two worker processes, on loopback."""

import os
import signal
import socket
import sys
from contextlib import closing
from functools import partial

import dask
import distributed
import numpy as np
import pytest

from cohorts import assert_results_equal, list_filled_tables, make_cohort, make_study_tables, run_training
from wardcast.config import StudySettings
from wardcast.exceptions import ValidationError
from wardcast.experiments import grid
from wardcast.experiments.cache import Cache
from wardcast.experiments.runner import run_experiments
from wardcast.experiments.table import COLUMNS, build_rows
from wardcast.experiments.windows import Window
from wardcast.metrics.tables import make_typed_table
from wardcast.ml.matrix import Matrix
from wardcast.parallel import dask_executor
from wardcast.parallel.pool import Pool, open_pool
from wardcast.software import get_software_versions

SCHEDULER_VARIABLE = "WARDCAST_DASK_SCHEDULER"


def start_cluster(worker_count, **options):
    return distributed.LocalCluster(
        n_workers=worker_count, host="127.0.0.1", dashboard_address="127.0.0.1:0", silence_logs=50, **options
    )


@pytest.fixture(scope="module")
def client():
    with start_cluster(2, threads_per_worker=2) as cluster, distributed.Client(cluster) as client:
        yield client


@pytest.fixture
def pool(client, monkeypatch):
    monkeypatch.setenv(SCHEDULER_VARIABLE, client.scheduler.address)
    with open_pool(print) as pool:
        yield pool


@pytest.fixture
def short_timeouts(monkeypatch):
    monkeypatch.setattr(dask_executor, "POLL_INTERVAL_SECONDS", 0.1)
    with dask.config.set({"distributed.comm.timeouts.connect": "1s"}):
        yield


def kill_worker_once(marker_path, function, *arguments):
    if not marker_path.exists():
        marker_path.touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return function(*arguments)


@pytest.fixture
def kill_marker(monkeypatch, tmp_path):
    """Kill a worker that holds the matrix halfway through the first step. The returned path then exists."""
    marker_path, run_jobs = tmp_path / "killed", dask_executor.DaskExecutor.run_jobs

    def run_jobs_with_kill(cluster, jobs):
        jobs, middle_index = list(jobs), len(jobs) // 2
        if not marker_path.exists():
            jobs[middle_index] = partial(
                kill_worker_once, marker_path, jobs[middle_index].func, *jobs[middle_index].args
            )
        return run_jobs(cluster, jobs)

    monkeypatch.setattr(dask_executor.DaskExecutor, "run_jobs", run_jobs_with_kill)
    return marker_path


def test_fit_after_worker_loss_equals_local_fit_and_has_same_version(
    client, kill_marker, monkeypatch, tmp_path
):
    study = make_study_tables(
        make_cohort(person_count=100, episodes_per_person=2), folds=3, baselines=["xgboost"]
    )
    monkeypatch.setenv("WARDCAST_WORKERS", "1")
    local = run_training(study, model_store=tmp_path)
    monkeypatch.setenv(SCHEDULER_VARIABLE, client.scheduler.address)
    remote = run_training(study, model_store=tmp_path)

    assert kill_marker.exists()
    assert {"predictions", "scores", "drivers", "importances", "embeddings"} <= list_filled_tables(remote)
    assert_results_equal(remote, local)
    assert len(list(tmp_path.glob("study/*"))) == 1


def test_experiments_after_worker_loss_equal_local_results(pool, kill_marker, tmp_path):
    window = Window("own", 0, 48, False, np.arange(400).astype(str), make_cohort(400))
    grid_points = list(grid.plan_sample_size_points(StudySettings(), window, [200]))

    def run_grid(pool, directory):
        outcomes = run_experiments(
            grid_points, lambda point: point.episodes, "mlp", 100, Cache(tmp_path / directory), pool
        )
        return make_typed_table(list(build_rows(grid_points, outcomes, "mlp")), COLUMNS).to_pylist()

    remote = run_grid(pool, "remote")
    assert kill_marker.exists()
    assert remote == run_grid(Pool(), "local")
    assert all(row["value"] > 0.7 for row in remote if row["metric"] == "auroc")


def test_matrix_is_sent_once_for_all_jobs_and_steps(pool, monkeypatch):
    matrix, payload_sizes = make_cohort(), []
    submit = distributed.Client.submit

    def record_submit(client, function, *arguments, **options):
        payload_sizes.append(len(distributed.protocol.pickle.dumps((function, arguments))))
        return submit(client, function, *arguments, **options)

    monkeypatch.setattr(distributed.Client, "submit", record_submit)
    for _ in range(2):
        subsets = pool.run([partial(Matrix.take, matrix, [row]) for row in range(10)])
        assert [subset.person_ids[0] for subset in subsets] == list(matrix.person_ids[:10])
    assert sum(size > matrix.values.nbytes for size in payload_sizes) == 1


def test_job_exception_propagates_and_is_not_logged_by_worker(pool, client):
    with pytest.raises(ValueError, match="a patient's value"):
        pool.run([partial(float, "a patient's value")])
    assert "patient" not in str(client.get_worker_logs())


def test_version_mismatch_raises_error_at_start_and_for_later_worker(pool, client):
    def set_numpy_version(version):
        from wardcast.software import get_software_versions

        get_software_versions()["numpy"] = version

    client.wait_for_workers(2)
    assert pool.run([partial(abs, -1)]) == [1]
    client.run(set_numpy_version, "1.0")
    try:
        with pytest.raises(
            ValidationError, match=r"would differ: a worker that joined later has numpy 1\.0 instead"
        ):
            pool.run([partial(abs, -1)])
        with (
            open_pool(print) as other_pool,
            pytest.raises(ValidationError, match=r"worker tcp://\S+ has numpy 1\.0"),
        ):
            other_pool.run([partial(abs, -1)])
    finally:
        client.run(set_numpy_version, get_software_versions()["numpy"])


def test_worker_without_wardcast_raises_error(pool, client):
    name = "wardcast.software"
    client.run(lambda: sys.modules.update({"saved_module": sys.modules.get(name), name: None}))
    try:
        with pytest.raises(ValidationError, match=r"cannot run wardcast: worker tcp://.*Install it there"):
            pool.run([partial(abs, -1)])
    finally:
        client.run(lambda: sys.modules.update({name: sys.modules.pop("saved_module")}))


def test_job_that_kills_its_workers_raises_error(pool, client, monkeypatch):
    monkeypatch.setattr(client.cluster.scheduler, "allowed_failures", 0)
    with pytest.raises(ValidationError, match="more memory"):
        pool.run([partial(os._exit, 1)])


def test_unreachable_scheduler_raises_error_only_with_jobs(short_timeouts, monkeypatch):
    with socket.socket() as unused_socket:
        unused_socket.bind(("127.0.0.1", 0))
        monkeypatch.setenv(SCHEDULER_VARIABLE, f"tcp://127.0.0.1:{unused_socket.getsockname()[1]}")
        with open_pool(print) as pool:
            assert pool.run([]) == []
            with pytest.raises(ValidationError, match="cannot be reached"):
                pool.run([partial(abs, -1)])


def test_missing_workers_and_lost_scheduler_raise_errors(short_timeouts):
    jobs = [partial(abs, -1)]
    with start_cluster(0, processes=False, protocol="tcp") as cluster:
        connect = partial(dask_executor.DaskExecutor, cluster.scheduler_address, print)
        with closing(connect()) as connection, pytest.raises(ValidationError, match="no workers for 1 s"):
            Pool(connection).run(jobs)

        cluster.scale(1)
        cluster.wait_for_workers(1)
        with closing(connect()) as connection:
            assert Pool(connection).run(jobs) == [1]
            cluster.scale(0)
            cluster.sync(cluster._correct_state)
            with pytest.raises(ValidationError, match="no workers for 1 s"):
                Pool(connection).run(jobs)
            cluster.close()
            with pytest.raises(ValidationError, match="was lost"):
                Pool(connection).run(jobs)
