"""The episodes of one window of a design analysis."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wardcast.ml.matrix import Matrix


@dataclass(frozen=True, eq=False)
class Window:
    """The labelled episodes of one window, without their features.

    `source` is the value of the `study` column that selects the window's rows in SQL.
    """

    source: str
    before_hours: float
    after_hours: float
    reveals_outcome: bool
    episode_ids: NDArray[np.str_]
    episodes: Matrix
