"""The inputs of one study's fit."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from wardcast.config import StudySettings
from wardcast.ml.arrays import Floats, Integers, Mask
from wardcast.ml.matrix import UNLABELLED, Matrix
from wardcast.ml.splits import Times
from wardcast.ml.supplied_scores import SuppliedScore


@dataclass(frozen=True, eq=False)
class TrainingDataset:
    """Every array has one entry per included episode, in the row order of `matrix`."""

    name: str
    settings: StudySettings
    matrix: Matrix
    episode_ids: NDArray[np.str_]
    is_holdout: Mask
    sites: NDArray[np.str_]
    predict_at: Times
    label_known_at: Times
    temporal_cut_at: datetime | None
    saps2_risks: Floats
    supplied_scores: list[SuppliedScore]
    # The features computed without the delay between a sample and its result.
    untimed: Matrix
    # The source table and setting that explain why most episodes have no label, or None.
    follow_up_error: str | None = None

    @property
    def training_rows(self) -> Integers:
        return np.flatnonzero((self.matrix.labels != UNLABELLED) & ~self.is_holdout)
