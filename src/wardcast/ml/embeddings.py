"""t-SNE embeddings of a sample of episodes, from their features and from the base estimators' log odds."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from wardcast.ml.arrays import Floats, Integers
from wardcast.ml.cross_validation import FoldFit
from wardcast.ml.matrix import Matrix
from wardcast.ml.preprocessing import PreprocessorConfig, fit_preprocessor
from wardcast.parallel.pool import Pool

SAMPLE_SIZE = 600


@dataclass(frozen=True, eq=False)
class Embedding:
    view: str
    rows: Integers
    points: Floats


def compute_embeddings(matrix: Matrix, fits: list[FoldFit], seed: int, pool: Pool) -> list[Embedding]:
    test_rows = np.concatenate([fit.fold.test for fit in fits])
    sample_indexes = np.random.default_rng(seed).permutation(len(test_rows))[:SAMPLE_SIZE]
    rows = test_rows[sample_indexes]
    views = {
        "features": fit_preprocessor(
            matrix.take(rows), PreprocessorConfig(scaling="rank", imputation="mean")
        )[1],
        "members": np.vstack([fit.base_log_odds for fit in fits])[sample_indexes],
    }
    # A two-dimensional embedding needs at least two non-constant columns.
    views = {view: values for view, values in views.items() if (np.ptp(values, axis=0) > 0).sum() >= 2}
    coordinates = pool.run([partial(_fit_tsne, values, seed) for values in views.values()])
    return [Embedding(view, rows, points) for view, points in zip(views, coordinates, strict=True)]


def _fit_tsne(values: Floats, seed: int) -> Floats:
    from sklearn.manifold import TSNE

    tsne = TSNE(perplexity=min(20, (len(values) - 1) / 3), max_iter=300, angle=0.8, random_state=seed)
    return np.asarray(tsne.fit_transform(values), dtype=np.float64)
