"""Loads a study from DuckDB. Rows and columns are sorted, so no fit depends on the storage order."""

import json
from dataclasses import dataclass
from functools import cache

import numpy as np
from duckdb import ColumnExpression, ConstantExpression, DuckDBPyConnection, DuckDBPyRelation

from wardcast.config import parse_study_settings
from wardcast.exceptions import ValidationError
from wardcast.ml.dataset import TrainingDataset
from wardcast.ml.matrix import UNLABELLED, Column, Matrix, make_absent_values
from wardcast.ml.supplied_scores import SuppliedScore
from wardcast.model_store.model import Site

# Every other column of a relation of features is an aggregate.
KEY_COLUMNS = ("study", "episode_id", "variable", "prefix", "is_untimed", "is_grid_point", "is_synthetic")


@dataclass(frozen=True)
class FeatureRelations:
    session: DuckDBPyConnection
    studies: DuckDBPyRelation
    episodes: DuckDBPyRelation
    variables: DuckDBPyRelation
    aggregates: DuckDBPyRelation
    features: DuckDBPyRelation


@dataclass(frozen=True)
class TrainingRelations(FeatureRelations):
    untimed_features: DuckDBPyRelation
    supplied_scores: DuckDBPyRelation
    # One row per study, with its settings, dictionary entries and output settings.
    sites: DuckDBPyRelation
    # Every episode, including the excluded ones.
    candidates: DuckDBPyRelation


def load_dataset(relations: TrainingRelations, study: str) -> TrainingDataset:
    session = relations.session
    columns = "settings, temporal_cut_at, follow_up_error"
    [(settings_json, cut_at, follow_up_error)] = (
        _filter_study(relations.studies, study).select(columns).fetchall()
    )
    episodes = _filter_study(relations.episodes, study).order("row_index").df()
    labels = episodes["label"].fillna(UNLABELLED).to_numpy(np.int8)
    rows = Matrix(make_absent_values(len(episodes), ()), (), episodes["person_id"].to_numpy(np.int64), labels)
    supplied_scores = session.execute(
        f"""
        select
            scores.score,
            list(coalesce(cast(scores.value as double), 'nan') order by episodes.row_index),
            scores.kind = 'risk'
        from ({relations.supplied_scores.sql_query()}) as scores
        inner join ({relations.episodes.sql_query()}) as episodes using (study, episode_id)
        where study = ? group by all order by 1
        """,
        [study],
    ).fetchall()
    return TrainingDataset(
        name=study,
        settings=parse_study_settings(settings_json),
        matrix=load_features(relations, relations.features, study, rows),
        episode_ids=episodes["episode_id"].to_numpy(str),
        is_holdout=episodes["is_holdout"].to_numpy(bool),
        sites=episodes["site"].to_numpy(str),
        predict_at=episodes["predict_at"].to_numpy("datetime64[us]"),
        label_known_at=episodes["label_known_at"].to_numpy("datetime64[us]"),
        temporal_cut_at=cut_at,
        saps2_risks=episodes["saps2_risk"].to_numpy(np.float64),
        supplied_scores=[
            SuppliedScore(name, np.array(values), is_risk) for name, values, is_risk in supplied_scores
        ],
        untimed=load_features(relations, relations.untimed_features, study, rows),
        follow_up_error=follow_up_error,
    )


def load_site(relations: TrainingRelations, study: str, model_store: str) -> Site:
    columns = "is_synthetic, settings, dictionary"
    [(is_synthetic, settings, dictionary)] = _filter_study(relations.sites, study).select(columns).fetchall()
    candidates = (
        _filter_study(relations.candidates, study).select("episode_id, person_id, anchor_at").order("all")
    )
    return Site(model_store, is_synthetic, json.loads(settings), json.loads(dictionary), candidates.df())


def load_features(
    relations: FeatureRelations, features: DuckDBPyRelation, study: str, rows: Matrix
) -> Matrix:
    """Return the episodes of `rows` with `features`, streamed so that no second copy is in memory.

    `features` has the columns of wardcast_int_episode_aggregates.
    """
    session = relations.session
    suffixes = [name for name in features.columns if name not in KEY_COLUMNS]
    study_features = f"select * from ({features.sql_query()}) where study = $study"
    value_counts = ", ".join(f'count("{name}")' for name in suffixes)
    groups = session.execute(
        f"select variable, prefix, [{value_counts}] from ({study_features}) group by all", {"study": study}
    ).fetchall()
    cells = {
        (variable, prefix + ("" if suffix == "scalar" else suffix)): (group_index, suffix_index)
        for group_index, (variable, prefix, counts) in enumerate(groups)
        for suffix_index, suffix in enumerate(suffixes)
        if counts[suffix_index]
    }
    columns = _describe_columns(relations, sorted(cells))
    column_indexes = np.full((len(groups), len(suffixes)), -1)
    for index, column in enumerate(columns):
        column_indexes[cells[column.variable, column.aggregate]] = index

    float_columns = ", ".join(f"""coalesce(cast(features."{name}" as float), 'nan')""" for name in suffixes)
    entries = f"""
        select episodes.row_index, groups.group_index, {float_columns}
        from ({study_features}) as features
        inner join ({relations.episodes.sql_query()}) as episodes using (study, episode_id)
        inner join (
            select unnest($variables::varchar[]) as variable, unnest($prefixes::varchar[]) as prefix,
                unnest(range({len(groups)})) as group_index
        ) as groups using (variable, prefix)
    """
    parameters = {
        "study": study,
        "variables": [row[0] for row in groups],
        "prefixes": [row[1] for row in groups],
    }
    values = make_absent_values(len(rows), columns)
    for batch in session.sql(entries, params=parameters).to_arrow_reader():
        row_indexes, group_indexes, *aggregates = (column.to_numpy() for column in batch.columns)
        for indexes, aggregate in zip(column_indexes.T, aggregates, strict=True):
            is_known = np.isfinite(aggregate)
            values[row_indexes[is_known], indexes[group_indexes[is_known]]] = aggregate[is_known]
    return rows.with_features(values, columns)


def _describe_columns(relations: FeatureRelations, names: list[tuple[str, str]]) -> tuple[Column, ...]:
    """Return a column for each (variable, aggregate) in `names`, with its flags from the seeds."""
    variable_rows = relations.variables.select("variable, variable_group, is_saps2").fetchall()
    variables = {variable: fields for variable, *fields in variable_rows}
    declarations = relations.aggregates.select(
        "aggregate, is_level, is_zero_when_absent, is_timing"
    ).fetchall()

    @cache
    def get_flags(aggregate: str) -> tuple[bool, ...]:
        for name, is_level, *flags in declarations:
            if aggregate.startswith(name) if is_level else aggregate == name:
                return is_level, *flags
        raise ValidationError(f"aggregate {aggregate} has no row in the seed wardcast_seed_aggregates.")

    return tuple(
        Column(variable, aggregate, *variables[variable], *get_flags(aggregate))
        for variable, aggregate in names
    )


def _filter_study(relation: DuckDBPyRelation, study: str) -> DuckDBPyRelation:
    return relation.filter(ColumnExpression("study") == ConstantExpression(study))
