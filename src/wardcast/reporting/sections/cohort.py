from math import ceil

from wardcast.disclosure import SUPPRESSED, Policy
from wardcast.metrics.tables import Row
from wardcast.reporting.results import Results

TITLE = "Who was studied"
MAX_MEASUREMENTS = 10


def build_context(results: Results) -> Row:
    return get_attrition(results) | {"characteristics": get_characteristics(results)}


def get_attrition(results: Results) -> Row:
    """Return the attrition counts. Running totals are omitted: their differences disclose each step."""
    start, *steps = sorted(results.get_rows("attrition"), key=lambda row: row["step"])
    end, policy = (steps or [start])[-1], results.policy
    partitions = {step["reason"]: [step["removed_people"]] for step in steps}
    # The number of removed people is at least the decrease in remaining people, and at least the count of the
    # largest step.
    removed_people = max(
        [start["remaining_people"] - end["remaining_people"], *(count for [count] in partitions.values())]
    )
    suppressed_reasons = policy.select_suppressed(partitions, [removed_people])
    auroc_rows = results.get_rows("metrics", model="ensemble", split=results.split, metric="auroc")
    suppresses_end = policy.is_small(
        end["remaining_people"],
        *(end["remaining"] - row["n"] for row in auroc_rows),
        *(end["remaining_people"] - row["people"] for row in auroc_rows),
    )
    suppresses_start = suppresses_end or (
        suppressed_reasons == set(partitions) and policy.is_small(removed_people)
    )
    return {
        "start": SUPPRESSED if suppresses_start else start["remaining"],
        "start_people": SUPPRESSED
        if suppresses_start or policy.is_small(start["remaining_people"] - end["remaining_people"])
        else start["remaining_people"],
        "steps": [
            {"meaning": step["meaning"], "is_scored": step["is_scored"]}
            | {"removed": SUPPRESSED if step["reason"] in suppressed_reasons else step["removed"]}
            for step in steps
        ],
        "labelled": SUPPRESSED if suppresses_end else end["remaining"],
        "labelled_people": SUPPRESSED if suppresses_end else end["remaining_people"],
    }


def get_characteristics(results: Results) -> list[Row]:
    """Return quartiles only. The fairness section has the counts by group, and suppresses them jointly."""
    coverage = sorted(results.get_rows("variable_coverage"), key=lambda row: -row["coverage"])
    measured_variables = [
        variable
        for row in coverage
        for variable in results.get_rows("variables", variable=row["variable"])
        if variable["variable_group"] in ("vital", "laboratory") and variable["is_saps2"]
    ]
    labels = {"age": ("Age", "years"), "saps2": ("SAPS II", "points")} | {
        variable["variable"]: (variable["meaning"].split(",")[0], variable["unit"].removeprefix("score"))
        for variable in measured_variables[:MAX_MEASUREMENTS]
    }
    rows = []
    for name, (label, unit) in labels.items():
        rows_by_outcome = {
            row["outcome"]: row for row in results.get_rows("baseline_table", characteristic=name, level=None)
        }
        cells = [rows_by_outcome.get(outcome) for outcome in ("no_event", "event")]
        protected_cells = [cell and suppress_quartiles(cell, results.policy) for cell in cells]
        if any(isinstance(cell, dict) for cell in protected_cells):
            rows.append({"label": label, "unit": unit, "cells": protected_cells})
    return rows


def suppress_quartiles(row: Row, policy: Policy) -> Row | str:
    """Suppress each quantile in `row` that has a small person count beyond it."""
    if policy.is_small(ceil(row["people"] / 2)):
        return SUPPRESSED
    return row | {"q1": None, "q3": None} if policy.is_small(ceil(row["people"] / 4)) else row
