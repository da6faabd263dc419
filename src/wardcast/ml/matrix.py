"""The feature matrix of a study, with one row per episode."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from wardcast.disclosure import count_people
from wardcast.ml.arrays import Floats, Integers, Mask

MEASURED_GROUPS = ("vital", "laboratory", "derived")
UNLABELLED = -1
ROWS_PER_BLOCK = 10_000


@dataclass(frozen=True)
class Column:
    variable: str
    aggregate: str
    group: str
    is_saps2: bool = False
    # The seed wardcast_seed_aggregates declares the next three flags for each aggregate.
    is_level: bool = False
    is_zero_when_absent: bool = False
    is_timing: bool = False

    @property
    def is_pattern(self) -> bool:
        """Whether the column encodes the time or frequency of measurements, and not their values."""
        return self.is_timing and self.group in MEASURED_GROUPS


@dataclass(frozen=True, eq=False)
class Matrix:
    """A missing value is NaN. Fits depend on the order of rows and columns, so loaders sort both."""

    values: Floats
    columns: tuple[Column, ...]
    person_ids: Integers
    labels: Integers

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: Integers | Mask) -> Matrix:
        return Matrix(self.values[rows], self.columns, self.person_ids[rows], self.labels[rows])

    def iter_blocks(self, rows: Integers | None = None) -> Iterator[Matrix]:
        """Yield `rows` (default: all) in blocks of ROWS_PER_BLOCK, which bounds the size of temporary arrays.

        If there are no rows, yield one empty block.
        """
        rows = np.arange(len(self)) if rows is None else rows
        for start in range(0, max(len(rows), 1), ROWS_PER_BLOCK):
            yield self.take(rows[start : start + ROWS_PER_BLOCK])

    def select_columns(self, predicate: Callable[[Column], bool]) -> Matrix:
        columns = tuple(filter(predicate, self.columns))
        return self if columns == self.columns else self.with_features(self.read_columns(columns), columns)

    def with_features(self, values: Floats, columns: tuple[Column, ...]) -> Matrix:
        """Return the same episodes with `values` and `columns` as their features."""
        return Matrix(values, columns, self.person_ids, self.labels)

    def read_columns(self, columns: tuple[Column, ...]) -> Floats:
        """Return a copy of the values of `columns`. A column that the matrix lacks counts as not measured."""
        index_by_key = {
            (column.variable, column.aggregate): index for index, column in enumerate(self.columns)
        }
        indexes = np.array(
            [index_by_key.get((column.variable, column.aggregate), -1) for column in columns], dtype=int
        )
        if (indexes >= 0).all():
            return self.values.take(indexes, axis=1)
        values = make_absent_values(len(self), columns)
        values[:, indexes >= 0] = self.values[:, indexes[indexes >= 0]]
        return values

    def count_people_by_class(self, rows: Integers) -> tuple[int, int]:
        """Return the distinct people in `rows` with an event, and those with a non-event."""
        person_ids, labels = self.person_ids[rows], self.labels[rows]
        return count_people(person_ids[labels == 1]), count_people(person_ids[labels == 0])

    def compute_fingerprint(self) -> str:
        """Return a digest of the values, person ids and labels. Columns absent from every row are ignored."""
        is_known = ~np.isnan(self.values)
        is_used = (is_known & (self.values != make_absent_values(1, self.columns))).any(axis=0)
        digest = hashlib.sha256()
        for index in np.flatnonzero(is_used):
            column = self.columns[index]
            digest.update(repr((column.variable, column.aggregate, column.group)).encode())
            # NaN and zero each have several bit patterns.
            values = np.where(is_known[:, index], self.values[:, index] + 0.0, np.inf)
            digest.update(values.astype("<f4").tobytes())
        digest.update(self.person_ids.astype("<i8").tobytes())
        digest.update(self.labels.astype("i1").tobytes())
        return digest.hexdigest()


def get_indexes_by_variable(columns: tuple[Column, ...]) -> dict[str, list[int]]:
    indexes: dict[str, list[int]] = {}
    for index, column in enumerate(columns):
        indexes.setdefault(column.variable, []).append(index)
    return indexes


def make_absent_values(row_count: int, columns: tuple[Column, ...]) -> Floats:
    """Return the values of `columns` for `row_count` episodes that have no records."""
    absent_row = np.array(
        [0 if column.is_zero_when_absent else np.nan for column in columns], dtype=np.float32
    )
    return np.tile(absent_row, (row_count, 1))
