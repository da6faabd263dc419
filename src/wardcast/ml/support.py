"""Selects the columns that enough people support, so that no fitted parameter describes a few patients."""

import numpy as np

from wardcast.disclosure import MIN_PEOPLE, SHAREABLE, count_people
from wardcast.ml.arrays import Integers
from wardcast.ml.matrix import Matrix

# Support is monotonic in the rows, so a first pass over this many rows accepts most columns.
FIRST_PASS_ROWS = 1000


def select_supported_columns(matrix: Matrix, rows: Integers, candidates: list[int]) -> list[int]:
    """Return the `candidates` columns that have a cut with MIN_PEOPLE people of `rows` on each side."""
    rows = rows[np.argsort(matrix.person_ids[rows], kind="stable")]
    supported = _select_divisible_columns(matrix, rows[:FIRST_PASS_ROWS], candidates)
    if len(rows) > FIRST_PASS_ROWS:
        supported |= _select_divisible_columns(matrix, rows, list(set(candidates) - supported))

    level_indexes: dict[str, list[int]] = {}
    for index in sorted(supported):
        if matrix.columns[index].is_level:
            level_indexes.setdefault(matrix.columns[index].variable, []).append(index)
    for indexes in level_indexes.values():
        supported -= _select_reference_levels(matrix, rows, indexes)
    return sorted(supported)


def _select_divisible_columns(matrix: Matrix, rows: Integers, candidates: list[int]) -> set[int]:
    """Return the `candidates` with MIN_PEOPLE people on each side of a cut. `rows` is sorted by person."""
    person_starts = np.unique(matrix.person_ids[rows], return_index=True)[1]
    if len(person_starts) < MIN_PEOPLE:
        return set()

    def is_divisible(index: int) -> bool:
        values = matrix.values[rows, index]
        # NaN sorts last, so a column with values for fewer than MIN_PEOPLE people gives NaN.
        low, negated_high = (
            np.partition(np.fmin.reduceat(signed_values, person_starts), MIN_PEOPLE - 1)[MIN_PEOPLE - 1]
            for signed_values in (values, -values)
        )
        return bool(low < -negated_high)

    return set(filter(is_divisible, candidates))


def _select_reference_levels(matrix: Matrix, rows: Integers, indexes: list[int]) -> set[int]:
    """Return the smallest levels of one category that must be dropped to enlarge its reference group.

    The weights of the levels sum to the residual of the reference group (the people in no level), so that
    group must also meet the minimum size.
    """
    has_level = matrix.values[np.ix_(rows, indexes)] > 0
    is_reference, dropped_indexes = ~has_level.any(axis=1), set()
    for position in np.argsort(has_level.sum(axis=0), kind="stable"):
        if not SHAREABLE.is_small(count_people(matrix.person_ids[rows[is_reference]])):
            break
        is_reference |= has_level[:, position]
        dropped_indexes.add(indexes[position])
    return dropped_indexes
