"""Fits each study, or scores it with a stored model, and commits its results before the next one starts."""

import time
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from wardcast.logging import log_info
from wardcast.ml.dataset import TrainingDataset
from wardcast.ml.learners.base import LearnerError
from wardcast.ml.training import check_fittable, fit_study
from wardcast.model_store.model import Site, build_model, check_storable
from wardcast.model_store.repository import get_model_directory, save_model, update_model
from wardcast.parallel.pool import Pool, open_pool
from wardcast.pipelines.fit_batches import make_fitted_batches, make_unfitted_batches, summarize_dataset
from wardcast.pipelines.fit_cache import compute_input_fingerprint, is_cached, list_model_directories
from wardcast.pipelines.fit_tables import open_fit_tables
from wardcast.pipelines.loading import TrainingRelations, load_dataset, load_site
from wardcast.pipelines.score import score_study
from wardcast.pipelines.settings import load_output_settings
from wardcast.pipelines.stored_batches import make_score_batch, make_stored_model_batch
from wardcast.pipelines.study_tables import Batch, StudyTables, make_batch


def train_studies(relations: TrainingRelations, database: str, schema: str) -> pa.Table:
    """Write the fit tables in `database`.`schema`. Return the digests of each study's inputs and rows."""
    studies = [study for (study,) in relations.studies.select("study").order("study").fetchall()]
    model_store = load_output_settings(relations.sites).model_store
    is_full_refresh = bool(relations.sites.filter("is_full_refresh").fetchall())
    with relations.session.cursor() as connection, open_pool(log_info) as pool:
        tables = open_fit_tables(connection, database, schema)
        tables.create_tables()
        for study in studies:
            dataset, site = load_dataset(relations, study), load_site(relations, study, model_store)
            _update_study(dataset, site, tables, pool.with_prefix(study), is_full_refresh)
            # Otherwise two studies' matrices would be in memory while the next one loads.
            del dataset
        tables.delete_other_studies(studies)
        return tables.read_table("runs").join(tables.hash_rows(), "study").order("study").to_arrow_table()


def _update_study(
    dataset: TrainingDataset, site: Site, tables: StudyTables, pool: Pool, is_full_refresh: bool
) -> None:
    fingerprint = compute_input_fingerprint(dataset, site)
    # The fingerprint does not cover a plug-in's code.
    if (
        not is_full_refresh
        and not dataset.settings.get_plug_ins()
        and is_cached(tables, dataset.name, fingerprint)
    ):
        pool.log_info("nothing has changed, so its results are kept")
        for directory in list_model_directories(tables, dataset.name):
            update_model(directory, site.settings, baselines={})
        return
    run_study = score_study if site.settings["use_model"] else _train_study
    batches = [*run_study(dataset, site, pool), make_batch("runs", input_fingerprint=fingerprint)]
    tables.replace_study(dataset.name, batches)


def _train_study(dataset: TrainingDataset, site: Site, pool: Pool) -> Iterator[Batch]:
    if reason := check_fittable(dataset):
        pool.log_info(f"not fitted ({reason})")
        yield from make_unfitted_batches(dataset, reason)
        return
    started_at, rows = time.monotonic(), dataset.training_rows
    pool.log_info(f"fitting {len(rows):,} episodes by {len(dataset.matrix.columns):,} features")
    try:
        fit = fit_study(dataset, pool)
    except LearnerError as error:
        pool.log_info(f"not fitted ({error})")
        yield from make_unfitted_batches(dataset, str(error))
        return
    pool.log_info(f"fitted in {time.monotonic() - started_at:.0f} s")

    summary = summarize_dataset(dataset)
    model = build_model(dataset, site, fit, summary)
    yield make_batch("fits", **summary, threshold=fit.stack.threshold, model_version=model.version)
    yield make_score_batch(dataset, model.reference, fit.risks, np.isin(np.arange(len(dataset.matrix)), rows))
    yield from make_fitted_batches(dataset, fit)

    reason = check_storable(dataset.matrix, rows)
    if plug_ins := dataset.settings.get_plug_ins():
        names = ", ".join(plug_in.name for plug_in in plug_ins)
        reason = f"a plug-in learner ({names}) can hold patients' rows and would run code on loading"
    if reason:
        pool.log_info(f"not stored: {reason}")
        yield make_batch("stored_models", role="fitted", model_version=model.version, reason=reason)
        return
    directory = get_model_directory(site.model_store, dataset.name, model.version)
    save_model(model, directory)
    pool.log_info(f"stored in {directory}")
    yield make_stored_model_batch(model, "fitted", directory)
