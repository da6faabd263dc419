"""Runs the experiment of each grid point, or reads its result from the cache."""

import time
from collections.abc import Callable, Sequence
from functools import lru_cache

from wardcast.config import StudySettings
from wardcast.experiments.cache import Cache, compute_cache_key
from wardcast.experiments.experiment import Experiment
from wardcast.experiments.grid import GridPoint
from wardcast.experiments.progress import Progress
from wardcast.experiments.table import ExperimentResult
from wardcast.experiments.windows import Window
from wardcast.ml import ensemble_specs
from wardcast.ml.arrays import Integers
from wardcast.ml.ensemble_specs import ENSEMBLE
from wardcast.ml.matrix import Matrix
from wardcast.ml.preprocessing import PreprocessorConfig, select_covered_columns
from wardcast.parallel.pool import Pool


def run_experiments(
    grid_points: Sequence[GridPoint],
    load_features: Callable[[Window], Matrix],
    learner: str,
    resample_count: int,
    cache: Cache,
    pool: Pool,
) -> dict[GridPoint, ExperimentResult]:
    """Return the result of each of `grid_points` that has no `skip_reason`.

    Grid points with equal cache keys, such as the study's window in several analyses, are fitted once.
    """
    feasible_points = [point for point in grid_points if not point.skip_reason]
    # Sorting by window allows the features of only one window to be in memory at a time.
    feasible_points.sort(key=lambda point: (point.window.after_hours, point.window.before_hours))
    load_features = lru_cache(maxsize=1)(load_features)
    progress = Progress([len(point.sample_rows) for point in feasible_points], pool.log_info)

    results = {}
    for point in feasible_points:
        start_time = time.monotonic()
        matrix = load_features(point.window).take(point.test_rows)
        sample_rows = point.test_rows.searchsorted(point.sample_rows)
        ensemble_spec = make_learner_spec(learner, point.settings, len(sample_rows))
        experiment = Experiment(matrix, sample_rows, ensemble_spec, point.settings, resample_count)
        key = compute_cache_key(experiment)
        if metrics := cache.read(key):
            progress.record_cache_hit()
        else:
            metrics = experiment.run(pool.with_prefix(f"{point.analysis} {point.setting}"))
            cache.write(key, metrics)
            progress.record_fit(time.monotonic() - start_time)
        results[point] = ExperimentResult(metrics, count_features(matrix, sample_rows, ensemble_spec))
    return results


def make_learner_spec(
    learner: str, settings: StudySettings, episode_count: int
) -> ensemble_specs.EnsembleSpec:
    if learner == ENSEMBLE:
        return ensemble_specs.make_ensemble_spec(settings, episode_count)
    plug_ins = {plug_in.name: plug_in for plug_in in settings.get_plug_ins()}
    return ensemble_specs.make_single_learner_spec(plug_ins.get(learner, learner), settings, episode_count)


def count_features(matrix: Matrix, rows: Integers, ensemble_spec: ensemble_specs.EnsembleSpec) -> int:
    """Count the candidate features: the columns that any base estimator has before supervised selection."""
    unsupervised_configs = {
        PreprocessorConfig(
            estimator.preprocessor_config.group_and_aggregate, estimator.preprocessor_config.min_coverage
        )
        for estimator in ensemble_spec.base_estimators
    }
    selections = (
        select_covered_columns(matrix.select_columns(config.includes_column), config, rows)
        for config in unsupervised_configs
    )
    return len({column for columns in selections for column in columns})
