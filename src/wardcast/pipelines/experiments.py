"""Runs the design analyses of every study that has a `design`, and summarizes them."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from wardcast.config import DesignSettings, parse_study_settings
from wardcast.experiments import findings, table
from wardcast.experiments.cache import Cache
from wardcast.experiments.grid import plan_grid
from wardcast.experiments.runner import run_experiments
from wardcast.experiments.windows import Window
from wardcast.logging import log_info
from wardcast.metrics.tables import Relation, Row, StudyMetadata
from wardcast.ml.matrix import Matrix, make_absent_values
from wardcast.parallel.pool import open_pool
from wardcast.pipelines.evaluate import collect_study_rows
from wardcast.pipelines.loading import FeatureRelations, load_features
from wardcast.pipelines.settings import load_output_settings


@dataclass(frozen=True)
class DesignRelations(FeatureRelations):
    windows: Relation


def run_designs(relations: DesignRelations) -> pa.Table:
    cache = Cache(Path(load_output_settings(relations.windows).design_cache))

    def run_study(study: StudyMetadata) -> Iterator[Row]:
        if not (design_json := _load_design_json(relations.windows, study)):
            return
        design = DesignSettings(**json.loads(design_json))
        settings = parse_study_settings(json.dumps(study.settings))
        study_window, *grid_windows = _load_windows(relations, study)
        grid_points = plan_grid(
            design, replace(settings, folds=design.folds or settings.folds), study_window, grid_windows
        )
        results = run_experiments(
            grid_points,
            lambda window: load_features(relations, relations.features, window.source, window.episodes),
            design.learner,
            settings.bootstrap_resamples,
            cache,
            pool.with_prefix(f"{study.name}, design"),
        )
        yield from table.build_rows(grid_points, results, design.learner)

    with open_pool(log_info) as pool:
        return collect_study_rows(relations.studies, table.COLUMNS, run_study)


def summarize_designs(studies: Relation, windows: Relation, design_metrics: Relation) -> pa.Table:
    def summarize_study(study: StudyMetadata) -> Iterator[Row]:
        if not (design_json := _load_design_json(windows, study)):
            return
        design = DesignSettings(**json.loads(design_json))
        metrics = study.filter_rows(design_metrics).order("position").to_arrow_table().to_pylist()
        for analysis, model in dict.fromkeys((row["analysis"], row["model"]) for row in metrics):
            row = {"analysis": analysis, "model": model, "caution": findings.CAUTION, "design": design_json}
            yield row | findings.summarize_analysis(metrics, analysis, design)

    return collect_study_rows(studies, findings.COLUMNS, summarize_study)


def _load_design_json(windows: Relation, study: StudyMetadata) -> str | None:
    rows = study.filter_rows(windows).select("design").fetchall()
    return str(rows[0][0]) if rows else None


def _load_windows(relations: DesignRelations, study: StudyMetadata) -> Iterator[Window]:
    """Yield the study's configured window first, and then each window of its grid."""
    rows = (
        study.filter_rows(relations.windows)
        .order("is_in_grid, window_before_hours, window_after_hours")
        .select("source, window_before_hours, window_after_hours, reveals_outcome")
    )
    for source, before_hours, after_hours, reveals_outcome in rows.fetchall():
        frame = relations.session.execute(
            f"select * from ({relations.episodes.sql_query()}) where study = ? order by row_index", [source]
        ).df()
        person_ids, labels = frame["person_id"].to_numpy(np.int64), frame["label"].to_numpy(np.int8)
        episodes = Matrix(make_absent_values(len(frame), ()), (), person_ids, labels)
        yield Window(
            source, before_hours, after_hours, reveals_outcome, frame["episode_id"].to_numpy(str), episodes
        )
