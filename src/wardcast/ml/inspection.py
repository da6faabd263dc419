"""Explains a stack by replacing all the features of one clinical variable at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from wardcast.ml.arrays import Floats, Integers, compute_losses, find_differences, nanmedian
from wardcast.ml.cross_validation import FoldFit
from wardcast.ml.matrix import Matrix, get_indexes_by_variable
from wardcast.ml.stack import Stack
from wardcast.parallel.pool import Pool

IMPORTANCE_SAMPLE_SIZE = 2000
DRIVERS_PER_EPISODE = 5
ROWS_PER_JOB = 1000
Z_95 = 1.959964


@dataclass(frozen=True)
class Importance:
    variable: str
    importance: float
    ci_low: float
    ci_high: float
    n: int


@dataclass(frozen=True, eq=False)
class Drivers:
    """Both arrays have shape (episodes, ranks). `indexes` index `variables`. Contributions are log odds."""

    variables: list[str]
    indexes: Integers
    contributions: Floats


def predict_risks(stack: Stack, matrix: Matrix, pool: Pool) -> Floats:
    return np.concatenate(map_row_blocks(Stack.predict_risks, stack, matrix, pool))


def map_row_blocks[Result](
    function: Callable[[Stack, Matrix], Result], stack: Stack, matrix: Matrix, pool: Pool
) -> list[Result]:
    """Apply `function` to blocks of rows. Workers share `matrix`, and each job copies only its block."""
    row_blocks = np.array_split(np.arange(len(matrix)), -(-len(matrix) // ROWS_PER_JOB))
    return pool.run([partial(_apply_to_rows, function, stack, matrix, rows) for rows in row_blocks])


def measure_importance(matrix: Matrix, fits: list[FoldFit], seed: int, pool: Pool) -> list[Importance]:
    """Return each variable's permutation importance: the increase in held-out log loss."""
    variables = list(get_indexes_by_variable(matrix.columns))
    rng = np.random.default_rng(seed)
    samples = [rng.permutation(fit.fold.test)[: IMPORTANCE_SAMPLE_SIZE // len(fits)] for fit in fits]
    jobs = []
    for fit, rows in zip(fits, samples, strict=True):
        assert fit.stack is not None
        jobs.append(
            partial(
                _compute_loss_increases,
                fit.stack,
                matrix.take(rows),
                matrix.take(np.roll(rows, 1)),
                variables,
            )
        )
    person_indexes = np.unique(matrix.person_ids[np.concatenate(samples)], return_inverse=True)[1]

    importances = []
    for variable, loss_increases in zip(variables, np.hstack(pool.run(jobs)), strict=True):
        mean = float(loss_increases.mean())
        # A person's episodes are correlated, so the standard error is clustered by person.
        margin = (
            Z_95
            * float(np.sqrt(np.square(np.bincount(person_indexes, loss_increases - mean)).sum()))
            / len(loss_increases)
        )
        importances.append(Importance(variable, mean, mean - margin, mean + margin, len(loss_increases)))
    return importances


def make_typical_episode(training: Matrix) -> Matrix:
    """Return one synthetic row of medians. A column that is NaN in at least half of `training` is NaN."""
    is_mostly_known = np.isnan(training.values).mean(axis=0) < 0.5
    values = np.where(is_mostly_known, nanmedian(training.values), np.nan).astype(np.float32)
    return Matrix(values[None, :], training.columns, np.zeros(1, dtype=np.int64), np.zeros(1, dtype=np.int8))


def find_drivers(stack: Stack, matrix: Matrix, typical_episode: Matrix, pool: Pool) -> Drivers:
    """Return the variables whose replacement by `typical_episode` most changes each episode's log odds."""
    variables = list(get_indexes_by_variable(typical_episode.columns))
    block_results = map_row_blocks(
        partial(_rank_contributions, typical_episode=typical_episode, variables=variables),
        stack,
        matrix,
        pool,
    )
    indexes, contributions = zip(*block_results, strict=True)
    return Drivers(variables, np.vstack(indexes), np.vstack(contributions))


def _apply_to_rows[Result](
    function: Callable[[Stack, Matrix], Result], stack: Stack, matrix: Matrix, rows: Integers
) -> Result:
    return function(stack, matrix.take(rows))


def _compute_loss_increases(stack: Stack, matrix: Matrix, donors: Matrix, variables: list[str]) -> Floats:
    original_log_odds, replaced_log_odds = _predict_with_replacements(stack, matrix, donors, variables)
    return compute_losses(replaced_log_odds, matrix.labels) - compute_losses(original_log_odds, matrix.labels)


def _rank_contributions(
    stack: Stack, matrix: Matrix, typical_episode: Matrix, variables: list[str]
) -> tuple[Integers, Floats]:
    original_log_odds, replaced_log_odds = _predict_with_replacements(
        stack, matrix, typical_episode, variables
    )
    contributions = (original_log_odds - replaced_log_odds).T
    indexes = np.argsort(-np.abs(contributions), axis=1, kind="stable")[:, :DRIVERS_PER_EPISODE].copy()
    return indexes, np.take_along_axis(contributions, indexes, axis=1)


def _predict_with_replacements(
    stack: Stack, matrix: Matrix, donors: Matrix, variables: list[str]
) -> tuple[Floats, Floats]:
    """Return the original log odds, and the log odds with each of `variables` replaced from `donors`.

    The replacement follows preprocessing, so imputed values are replaced too.
    """
    inputs, donor_inputs = stack.preprocess(matrix), stack.preprocess(donors)
    branch_indexes = [
        get_indexes_by_variable(branch.preprocessor.source_columns) for branch in stack.branches
    ]
    base_log_odds = stack.predict_base_log_odds(inputs, len(matrix))
    replaced_log_odds = np.empty((len(variables), len(matrix)))
    for variable_index, variable in enumerate(variables):
        replaced_base_log_odds = base_log_odds.copy()
        for branch, values, donor_values, indexes_by_variable in zip(
            stack.branches, inputs, donor_inputs, branch_indexes, strict=True
        ):
            if columns := indexes_by_variable.get(variable):
                # Most variables are absent from most episodes, so many rows need no new prediction.
                is_changed = find_differences(values[:, columns], donor_values[:, columns]).any(axis=1)
                if not is_changed.any():
                    continue
                changed_values = values[is_changed]
                changed_values[:, columns] = np.broadcast_to(donor_values, values.shape)[
                    np.ix_(is_changed, columns)
                ]
                for base_estimator in branch.base_estimators:
                    replaced_base_log_odds[is_changed, base_estimator.index] = (
                        base_estimator.predictor.predict_log_odds(changed_values)
                    )
        replaced_log_odds[variable_index] = stack.combiner.predict_log_odds(replaced_base_log_odds)
    return stack.combiner.predict_log_odds(base_log_odds), replaced_log_odds
