"""Plans the grid points of each analysis: their test rows, training rows, window and scaling."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any

import numpy as np

from wardcast.config import ClassRatioSettings, DesignSettings, SampleSizeSettings, Scaling, StudySettings
from wardcast.experiments.windows import Window
from wardcast.ml.arrays import Integers
from wardcast.ml.matrix import Matrix
from wardcast.ml.splits import check_min_samples

PAPER_SIZES = (*range(200, 1000, 100), *range(1000, 10_001, 1000))
PAPER_EVENT_PERCENTS = (50, 40, 30, 20, 10, 5)
PAPER_SCALINGS: tuple[Scaling, ...] = ("raw", "standard", "minmax")
REVEALS_OUTCOME_REASON = "the window reveals the outcome"


@dataclass(frozen=True, eq=False)
class GridPoint:
    """One setting of one analysis.

    `test_rows` and `sample_rows` are sorted indexes into `window.episodes`. Models are trained only on
    `sample_rows`, which is a subset of `test_rows`.
    """

    analysis: str
    setting: str
    window: Window
    settings: StudySettings
    test_rows: Integers
    sample_rows: Integers
    extra_columns: dict[str, Any] = field(default_factory=dict)
    # The `setting` of the grid point that this one is compared with. It has the same analysis and episodes.
    reference: str | None = None
    # Set if planning already shows that the grid point cannot be fitted.
    infeasible_reason: str | None = None

    @property
    def skip_reason(self) -> str | None:
        """The reason that the grid point cannot be fitted, or None if it can."""
        return self.infeasible_reason or check_min_samples(
            self.window.episodes, self.sample_rows, self.settings.folds
        )


def plan_grid(
    design: DesignSettings, settings: StudySettings, study_window: Window, grid_windows: Sequence[Window]
) -> list[GridPoint]:
    grid_points = list(plan_window_points(settings, study_window, grid_windows))
    if sample_size := SampleSizeSettings() if design.sample_size is True else design.sample_size:
        grid_points += plan_sample_size_points(settings, study_window, sample_size.sizes)
    if class_ratio := ClassRatioSettings() if design.class_ratio is True else design.class_ratio:
        event_percents = class_ratio.event_percents or PAPER_EVENT_PERCENTS
        grid_points += plan_class_ratio_points(settings, study_window, event_percents, class_ratio.size)
    if scalings := PAPER_SCALINGS if design.scaling is True else design.scaling:
        grid_points += plan_scaling_points(settings, study_window, scalings)
    return grid_points


def plan_window_points(
    settings: StudySettings, study_window: Window, grid_windows: Sequence[Window]
) -> Iterator[GridPoint]:
    """Yield each of `grid_windows` on all its episodes, and then on the episodes common to those fitted."""

    def make_point(window: Window, population: str, rows: Integers, reason: str | None) -> GridPoint:
        setting = f"{window.before_hours:.15g} h before, {window.after_hours:.15g} h after, {population}"
        columns = {"population": population}
        return GridPoint("window", setting, window, settings, rows, rows, columns, infeasible_reason=reason)

    at_risk_points = [
        make_point(
            window,
            "at_risk",
            _get_all_rows(window),
            REVEALS_OUTCOME_REASON if window.reveals_outcome else None,
        )
        for window in grid_windows
    ]
    yield from at_risk_points

    # Skipped windows are excluded, because one with very few episodes would empty the intersection.
    id_arrays = [point.window.episode_ids for point in at_risk_points if not point.skip_reason]
    common_ids = reduce(np.intersect1d, id_arrays) if id_arrays else np.array([], dtype=str)
    common_points = [
        make_point(
            point.window,
            "common",
            np.flatnonzero(np.isin(point.window.episode_ids, common_ids)),
            point.skip_reason,
        )
        for point in at_risk_points
    ]
    if feasible_points := [point for point in common_points if not point.skip_reason]:
        reference = max(
            feasible_points,
            key=lambda point: (
                point.window.source == study_window.source,
                point.window.after_hours,
                point.window.before_hours,
            ),
        )
        common_points = [replace(point, reference=reference.setting) for point in common_points]
    yield from common_points


def plan_sample_size_points(
    settings: StudySettings, window: Window, sizes: Sequence[int] | None
) -> Iterator[GridPoint]:
    """Yield a grid point for each of `sizes` and for the full cohort.

    Samples are nested, and contain all or none of a person's episodes. Every size is tested on all episodes,
    so differences along the learning curve are paired.
    """
    all_rows, person_ranks = _get_all_rows(window), _draw_person_ranks(window.episodes, settings.seed)
    episode_count, cumulative_counts = len(all_rows), np.cumsum(np.bincount(person_ranks))
    sizes = sizes or [size for size in get_default_sizes(episode_count) if size < episode_count]
    for size in sorted({*sizes, episode_count}):
        sample_rows, reason = np.flatnonzero(cumulative_counts[person_ranks] <= size), None
        if size > episode_count:
            sample_rows, reason = sample_rows[:0], "more episodes than the study has"
        yield GridPoint(
            "sample_size",
            str(size),
            window,
            settings,
            all_rows,
            sample_rows,
            {"sample_size": size},
            reference=str(episode_count),
            infeasible_reason=reason,
        )


def get_default_sizes(episode_count: int) -> list[int]:
    """Return PAPER_SIZES, which end at 10,000, extended by doubling while below `episode_count`."""
    sizes = list(PAPER_SIZES)
    while 2 * sizes[-1] < episode_count:
        sizes.append(2 * sizes[-1])
    return sizes


def plan_class_ratio_points(
    settings: StudySettings, window: Window, event_percents: Sequence[int], size: int | None
) -> Iterator[GridPoint]:
    """Yield a grid point of `size` episodes for each of `event_percents`.

    `size` defaults to the largest at which every ratio can be sampled without replacement.
    """
    order = np.argsort(_draw_person_ranks(window.episodes, settings.seed), kind="stable")
    event_rows, non_event_rows = (order[window.episodes.labels[order] == label] for label in (1, 0))
    size = size or min(
        100 * len(event_rows) // max(event_percents), 100 * len(non_event_rows) // (100 - min(event_percents))
    )
    for percent in sorted(event_percents, reverse=True):
        event_count = (size * percent + 50) // 100
        rows = np.sort(np.concatenate([event_rows[:event_count], non_event_rows[: size - event_count]]))
        reason = None
        if len(rows) < size or not size:
            limiting_class = "events" if len(event_rows) < max(event_count, 1) else "non-events"
            rows, reason = rows[:0], f"too few {limiting_class} for this ratio and size"
        setting, columns = f"{100 - percent}:{percent}", {"event_percent": percent}
        yield GridPoint(
            "class_ratio", setting, window, settings, rows, rows, columns, infeasible_reason=reason
        )


def plan_scaling_points(
    settings: StudySettings, window: Window, scalings: Sequence[Scaling]
) -> Iterator[GridPoint]:
    """Yield a grid point for each of `scalings` and for `settings.scaling`, which is the reference."""
    rows = _get_all_rows(window)
    for scaling in dict.fromkeys([*scalings, settings.scaling]):
        point_settings = replace(settings, scaling=scaling)
        yield GridPoint("scaling", scaling, window, point_settings, rows, rows, reference=settings.scaling)


def _get_all_rows(window: Window) -> Integers:
    return np.arange(len(window.episodes))


def _draw_person_ranks(episodes: Matrix, seed: int) -> Integers:
    """Return, for each episode, the rank of its person in a random permutation of the people."""
    person_ids, person_indexes = np.unique(episodes.person_ids, return_inverse=True)
    # The seed [seed, 1] gives a stream that is independent of the one that assigns folds.
    return np.random.default_rng([seed, 1]).permutation(len(person_ids))[person_indexes]
