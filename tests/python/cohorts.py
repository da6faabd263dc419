"""Small synthetic cohorts with known effects, for testing the training code without dbt."""

import json
import tempfile
from types import SimpleNamespace

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.base import BaseEstimator, ClassifierMixin

from seed_files import read_seed
from wardcast.config import StudySettings, dump_settings
from wardcast.ml import ensemble_specs
from wardcast.ml.arrays import to_risk
from wardcast.ml.cross_validation import fit_folds
from wardcast.ml.matrix import Column, Matrix
from wardcast.ml.splits import assign_folds, make_cv_folds
from wardcast.pipelines.fit_tables import SCHEMAS, open_fit_tables
from wardcast.pipelines.loading import TrainingRelations
from wardcast.pipelines.train import train_studies

AGGREGATES = read_seed("aggregates")


def make_column(variable, aggregate, group, is_saps2=False):
    """Return a column with the flags that the seed declares for `aggregate`."""
    row = AGGREGATES.set_index("aggregate").loc["is_" if aggregate.startswith("is_") else aggregate]
    return Column(
        variable,
        aggregate,
        group,
        is_saps2,
        *map(bool, row[["is_level", "is_zero_when_absent", "is_timing"]]),
    )


VARIABLES = {"pulse": "vital", "breaths": "vital", "lactate": "laboratory", "sodium": "laboratory"}
COLUMNS = tuple(
    make_column(variable, aggregate, group, is_saps2=variable != "lactate")
    for variable, group in sorted(VARIABLES.items())
    for aggregate in ("count", "last", "mean")
)
# Consecutive ids of this magnitude are equal as float64, which exposes any cast to float.
FIRST_PERSON_ID = 9223298823261390000
FAST_SETTINGS = {
    "folds": 3,
    "learners": ["logistic_regression"],
    "second_level": ["logistic"],
    "baselines": [],
    "shortcut_checks": False,
    "explanations": False,
}


def make_cohort(person_count=300, episodes_per_person=1, intercept=-1.5, seed=0):
    """Return a matrix in which lactate has a strong effect, pulse a weaker one, and other variables none.

    The episodes of one person are near duplicates.
    """
    rng = np.random.default_rng(seed)
    latent_values = {variable: rng.normal(size=person_count) for variable in VARIABLES}
    labels = rng.random(person_count) < to_risk(
        intercept + 1.6 * latent_values["lactate"] + 0.8 * latent_values["pulse"]
    )
    values = np.column_stack(
        [
            rng.integers(1, 6, person_count)
            if column.aggregate == "count"
            else latent_values[column.variable] + rng.normal(0, 0.2, person_count)
            for column in COLUMNS
        ]
    )
    person_indexes = np.repeat(np.arange(person_count), episodes_per_person)
    values = values[person_indexes] + rng.normal(0, 0.01, (len(person_indexes), len(COLUMNS)))
    values[np.ix_(rng.random(len(person_indexes)) < 0.1, get_column_indexes("sodium"))] = [0, np.nan, np.nan]
    return Matrix(
        values.astype(np.float32),
        COLUMNS,
        FIRST_PERSON_ID + person_indexes,
        labels[person_indexes].astype(np.int8),
    )


def get_column_indexes(variable):
    return [index for index, column in enumerate(COLUMNS) if column.variable == variable]


def make_study_tables(matrix, name="study", untimed=None, scores=None, episodes=None, **settings):
    """Return the input tables that the SQL models would pass to training, for one study."""
    episode_ids = [f"{name}-{index}" for index in range(len(matrix))]
    times = pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(len(matrix)), "D")

    def to_long_format(values):
        keys = pd.MultiIndex.from_frame(
            pd.DataFrame(
                [(column.variable, column.aggregate) for column in matrix.columns],
                columns=["variable", "aggregate"],
            )
        )
        wide_frame = pd.DataFrame(values, pd.Index(episode_ids, name="episode_id", dtype="string"), keys)
        rows = wide_frame.melt(ignore_index=False).dropna().reset_index().assign(study=name)
        return rows.rename(columns={"aggregate": "prefix", "value": "scalar"})

    settings_json = json.dumps(
        dump_settings(StudySettings()) | {"study": name, "eligibility": {}, "use_model": None} | settings
    )
    columns = {
        "study": name,
        "episode_id": pd.array(episode_ids, "string"),
        "row_index": np.arange(len(matrix)),
        "person_id": matrix.person_ids,
        "label": pd.Series(matrix.labels, dtype="Int32").replace(-1, pd.NA),
        "predict_at": times,
        "label_known_at": times + pd.Timedelta(days=5),
        "is_holdout": False,
        "site": "unknown",
        "saps2_risk": np.linspace(0.05, 0.6, len(matrix)),
    }
    supplied_rows = [
        (
            name,
            score,
            "risk" if pd.Series(values).dropna().between(0, 1).all() else "score",
            episode_id,
            value,
        )
        for score, values in (scores or {}).items()
        for episode_id, value in zip(episode_ids, values, strict=True)
    ]
    return {
        "variables": pd.DataFrame(
            [(column.variable, column.group, column.is_saps2) for column in matrix.columns],
            columns=["variable", "variable_group", "is_saps2"],
        ),
        "studies": pd.DataFrame(
            {"study": [name], "settings": settings_json, "temporal_cut_at": pd.NaT, "follow_up_error": None}
        ),
        "episodes": pd.DataFrame(columns | (episodes or {})),
        "features": to_long_format(matrix.values),
        "untimed_features": to_long_format(matrix.values if untimed is None else untimed),
        "supplied_scores": pd.DataFrame(
            supplied_rows, columns=["study", "score", "kind", "episode_id", "value"]
        ).astype(
            {"study": "string", "score": "string", "kind": "string", "episode_id": "string", "value": float}
        ),
    }


def run_training(*studies, shuffle_seed=0, model_store=None, previous=None, database=":memory:"):
    """Train `studies` and return each fit table as a frame.

    The input rows are shuffled with `shuffle_seed`. `previous` pre-populates the fit tables, as a cache.
    """
    frames = {name: pd.concat([study[name] for study in studies]) for name in studies[0]}
    frames |= {"variables": frames["variables"].drop_duplicates(), "aggregates": AGGREGATES}
    with duckdb.connect(database) as session, tempfile.TemporaryDirectory() as temporary_directory:
        output_settings = json.dumps({"model_store": str(model_store or temporary_directory)})
        frames["sites"] = frames["studies"].assign(
            output_settings=output_settings, is_synthetic=True, dictionary="{}", is_full_refresh=False
        )
        frames["candidates"] = frames["episodes"].assign(anchor_at=frames["episodes"]["predict_at"])
        for name, frame in frames.items():
            session.register("frame", frame.sample(frac=1, random_state=shuffle_seed))
            session.execute(f"create temporary table {name} as from frame")
        [(database_name,)] = session.sql("select current_database()").fetchall()
        tables = open_fit_tables(session, database_name, "main")
        if previous:
            tables.create_tables()
            for name, frame in previous.items():
                session.from_arrow(pa.Table.from_pandas(frame)).insert_into(f"wardcast_fit__{name}")
        train_studies(
            TrainingRelations(session, **{name: session.sql(f"from {name}") for name in frames}),
            database_name,
            "main",
        )
        return {name: tables.read_table(name).to_arrow_table().to_pandas() for name in SCHEMAS}


def assert_results_equal(actual, expected, is_exact=True):
    for name in SCHEMAS:
        pd.testing.assert_frame_equal(actual[name], expected[name], check_exact=is_exact, obj=name)


def list_filled_tables(results):
    return {name for name, frame in results.items() if len(frame)}


class LeakDetector(ClassifierMixin, BaseEstimator):
    """Fails if it predicts for a person in its training rows. Column 0 must identify the person."""

    prediction_count = 0

    def fit(self, values, labels):
        self.classes_, self.person_ids_ = np.array([0, 1]), set(values[:, 0])
        return self

    def predict_proba(self, values):
        assert not self.person_ids_ & set(values[:, 0]), "a person is on both sides of the split"
        LeakDetector.prediction_count += 1
        return np.full((len(values), 2), 0.5)


def cross_validate(matrix, settings, pool, learner=None):
    """Return the out-of-fold risks and thresholds of the ensemble, or of `learner` on all features."""
    rows = np.arange(len(matrix))
    ensemble_spec = (
        ensemble_specs.make_single_learner_spec(learner, settings, len(rows))
        if learner
        else ensemble_specs.make_ensemble_spec(settings, len(rows))
    )
    fold_ids = assign_folds(matrix, rows, settings.folds, settings.seed)
    risks, thresholds = np.empty(len(rows)), np.empty(len(rows))
    for fit in fit_folds(matrix, ensemble_spec, make_cv_folds(rows, fold_ids), settings, pool):
        risks[fit.fold.test], thresholds[fit.fold.test] = fit.risks, fit.tuning.threshold
    return SimpleNamespace(risks=risks, thresholds=thresholds, folds=fold_ids)
