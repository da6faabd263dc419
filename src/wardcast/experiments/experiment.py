"""Cross-validates one grid point, with the same training and metric code as the study."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from wardcast.config import StudySettings
from wardcast.metrics.bootstrap import Bootstrap
from wardcast.metrics.evaluation import MetricResults, compute_metrics
from wardcast.metrics.predictions import Predictions
from wardcast.ml.arrays import Integers
from wardcast.ml.cross_validation import fit_folds
from wardcast.ml.ensemble_specs import EnsembleSpec
from wardcast.ml.matrix import Matrix
from wardcast.ml.splits import Fold, assign_folds, make_cv_folds
from wardcast.parallel.pool import Pool

# The settings that an experiment does not read, or reads only through `ensemble_spec` or `resample_count`.
# Any other is part of the cache key, so a new setting cannot get a stale result.
UNUSED_SETTINGS = (
    "architecture", "learners", "second_level", "min_coverage", "outlier_share", "scaling",
    "bootstrap_resamples", "validation", "baselines", "shortcut_checks", "explanations",
)  # fmt: skip


@dataclass(frozen=True, eq=False)
class Experiment:
    """A cross-validation that tests every row of `matrix` once, and trains only on `sample_rows`.

    `sample_rows` must contain all or none of each person's rows.
    """

    matrix: Matrix
    sample_rows: Integers
    ensemble_spec: EnsembleSpec
    settings: StudySettings
    resample_count: int

    def serialize_inputs(self) -> list[str]:
        """Return every input that determines the result, except the source code."""
        settings = {name: value for name, value in vars(self.settings).items() if name not in UNUSED_SETTINGS}
        parameters = (self.ensemble_spec, settings, self.resample_count)
        return [self.matrix.compute_fingerprint(), repr(self.sample_rows.tolist()), repr(parameters)]

    def make_folds(self) -> list[Fold]:
        """Return the folds of `sample_rows`, with all other rows distributed by person over the test sets."""
        unsampled_rows = np.setdiff1d(np.arange(len(self.matrix)), self.sample_rows)
        fold_ids, unsampled_fold_ids = (
            assign_folds(self.matrix, rows, self.settings.folds, self.settings.seed)
            for rows in (self.sample_rows, unsampled_rows)
        )
        return [
            replace(fold, test=np.union1d(fold.test, unsampled_rows[unsampled_fold_ids == fold.number]))
            for fold in make_cv_folds(self.sample_rows, fold_ids)
        ]

    def run(self, pool: Pool) -> MetricResults:
        risks, is_flagged = np.empty(len(self.matrix)), np.empty(len(self.matrix), dtype=bool)
        for fit in fit_folds(self.matrix, self.ensemble_spec, self.make_folds(), self.settings, pool):
            risks[fit.fold.test], is_flagged[fit.fold.test] = fit.risks, fit.risks >= fit.tuning.threshold
        person_ids, person_indexes = np.unique(self.matrix.person_ids, return_inverse=True)
        predictions = Predictions(risks, self.matrix.labels == 1, is_flagged, person_indexes, len(person_ids))
        bootstrap = Bootstrap(len(person_ids), self.resample_count, self.settings.seed)
        [[metrics]] = pool.run([partial(compute_metrics, [predictions], bootstrap)])
        return metrics
