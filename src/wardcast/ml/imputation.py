"""Imputes missing values by the method with the lowest error on masked known values."""

from dataclasses import dataclass

import numpy as np

from wardcast.ml.arrays import Floats, Integers, nanmean, nanmedian, nanstd
from wardcast.ml.matrix import MEASURED_GROUPS, Column, get_indexes_by_variable

METHODS = ("mean", "median", "regression")
RIDGE_PENALTY = 0.1


@dataclass(frozen=True)
class Imputer:
    """Replaces NaN by `fill_values` plus a weighted sum of the other variables. It stores no rows."""

    fill_values: Floats
    weights: Floats | None = None
    # Variable group -> method -> mean absolute error on masked values, in standard deviations.
    errors: dict[str, dict[str, float]] | None = None

    def transform(self, values: Floats) -> Floats:
        is_missing = np.isnan(values)
        imputed = np.where(is_missing, self.fill_values, values)
        if self.weights is not None:
            # float64 makes the result for a row independent of the other rows in the batch.
            estimates = (imputed - self.fill_values).astype(np.float64) @ self.weights + self.fill_values
            np.copyto(imputed, estimates, where=is_missing)
        return imputed

    def describe_choices(self) -> list[str]:
        """Return one line per variable group, with the selected method and the error of every method."""
        choices = []
        for group, errors in (self.errors or {}).items():
            error_summary = ", ".join(f"{method} {error:.3f}" for method, error in errors.items())
            choices.append(f"{group}: {select_best_method(errors)} ({error_summary})")
        return choices


def fit_imputer(
    values: Floats, columns: tuple[Column, ...], person_ids: Integers, method: str
) -> Imputer | None:
    if method == "chosen":
        return choose_imputer(values, columns, person_ids)
    return Imputer(nanmean(values)) if method == "mean" else None


def choose_imputer(values: Floats, columns: tuple[Column, ...], person_ids: Integers) -> Imputer:
    """Validate each method on a quarter of the people, masking one variable at a time, and fit the best."""
    is_validation = np.unique(person_ids, return_inverse=True)[1] % 4 == 0
    training, validation = values[~is_validation], values[is_validation]
    mean = nanmean(training)
    estimates = {
        "mean": mean,
        "median": nanmedian(training),
        # A variable has zero weight on itself, so it is masked in its own estimate.
        "regression": mean + _center_values(validation, mean) @ _fit_regression_weights(training, columns),
    }
    std = nanstd(values)
    absolute_errors = {method: np.abs(validation - estimate) / std for method, estimate in estimates.items()}

    errors: dict[str, dict[str, float]] = {}
    for group in MEASURED_GROUPS:
        scored_indexes = [
            index for index, column in enumerate(columns) if column.group == group and not column.is_pattern
        ]
        if not np.isnan(validation[:, scored_indexes]).all():
            errors[group] = {
                method: float(np.nanmean(absolute_errors[method][:, scored_indexes])) for method in METHODS
            }

    method_by_group = {group: select_best_method(group_errors) for group, group_errors in errors.items()}
    methods = np.array(
        ["mean" if column.is_pattern else method_by_group.get(column.group, "mean") for column in columns],
        dtype=str,
    )
    fill_values = nanmean(values)
    fill_values[methods == "median"] = nanmedian(values[:, methods == "median"])
    is_regressed = methods == "regression"
    return Imputer(
        fill_values,
        _fit_regression_weights(values, columns) * is_regressed if is_regressed.any() else None,
        errors,
    )


def select_best_method(errors: dict[str, float]) -> str:
    return min(errors, key=errors.__getitem__)


def _center_values(values: Floats, mean: Floats) -> Floats:
    return np.where(np.isnan(values), 0, values - mean)


def _fit_regression_weights(values: Floats, columns: tuple[Column, ...]) -> Floats:
    """Regress each variable's columns on all other variables, with a ridge penalty and one shared inverse."""
    centered = _center_values(values, nanmean(values))
    std = nanstd(values)
    standardized = centered / std
    penalty = RIDGE_PENALTY + len(columns) / len(values)
    precision = np.linalg.inv(standardized.T @ standardized / len(values) + penalty * np.eye(len(columns)))
    weights = np.zeros_like(precision)
    for indexes in get_indexes_by_variable(columns).values():
        weights[:, indexes] = -precision[:, indexes] @ np.linalg.inv(precision[np.ix_(indexes, indexes)])
        weights[np.ix_(indexes, indexes)] = 0
    return np.asarray(weights * std / std[:, None], dtype=values.dtype)
