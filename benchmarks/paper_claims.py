"""Evaluates each of the paper's claims with explicit checks on the result tables of benchmarks/paper.py."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from duckdb import DuckDBPyConnection
from sklearn.metrics import roc_curve

from wardcast.experiments.findings import AUROC_TOLERANCE, group_by_setting
from wardcast.metrics.tables import Row

SIX_METRICS = ("auroc", "mcc_f1", "accuracy", "balanced_accuracy", "average_precision", "f1")
FALSE_POSITIVE_RATES = (0.02, 0.05, 0.1, 0.2)


@dataclass(frozen=True)
class ResultTables:
    connection: DuckDBPyConnection

    def fetch_rows(self, sql: str, *parameters: Any) -> list[Row]:
        return self.connection.sql(sql, params=parameters).to_arrow_table().to_pylist()

    def get_metrics(self, table: str, model: str, study: str = "mortality") -> dict[str, Row]:
        rows = self.fetch_rows(f"from {table} where study = ? and model = ? and split = 'cv'", study, model)
        return {row["metric"]: row for row in rows}

    def get_experiments(self, analysis: str, study: str = "mortality") -> dict[str, Row]:
        return group_by_setting(self.fetch_rows("from design_metrics where study = ?", study), analysis)

    def get_window_experiments(self, study: str = "mortality") -> dict[float, Row]:
        experiments = self.get_experiments("window", study).values()
        return {
            experiment["auroc"]["window_after_hours"]: experiment
            for experiment in experiments
            if experiment["auroc"]["population"] == "at_risk"
        }


def make_result(checks: dict[str, bool], **template_values: Any) -> Row:
    passed_count = sum(checks.values())
    verdict = "Holds" if passed_count == len(checks) else "Holds in part" if passed_count else "Does not hold"
    return {"checks": checks, "verdict": verdict} | template_values


def check_other_models(tables: ResultTables) -> Row:
    member_rows = tables.fetch_rows(
        """select arg_max(model, value) as model from metrics inner join models using (study, model)
        where study = 'mortality' and role = 'member' and metric = 'auroc' group by learner order by learner"""
    )
    members, standalone_models = [row["model"] for row in member_rows], ["logistic_regression", "xgboost"]
    differences = {model: tables.get_metrics("comparisons", model) for model in members + standalone_models}

    def is_ensemble_better(models: list[str], metrics: tuple[str, ...]) -> bool:
        return all(
            differences[model][name]["verdict"] == "ensemble_better" for model in models for name in metrics
        )

    checks = {
        "Its AUROC is clearly above that of each learner's best member": is_ensemble_better(
            members, ("auroc",)
        ),
        "It is clearly ahead of those members on all six metrics": is_ensemble_better(members, SIX_METRICS),
        "Its AUROC is clearly above that of both standalone models": is_ensemble_better(
            standalone_models, ("auroc",)
        ),
    }
    metrics_by_model = {model: tables.get_metrics("metrics", model) for model in ["ensemble", *differences]}
    return make_result(
        checks,
        metrics_by_model=metrics_by_model,
        differences=differences,
        standalone_models=standalone_models,
    )


def check_saps2(tables: ResultTables) -> Row:
    metrics_by_model = {
        model: tables.get_metrics("metrics", model) for model in ("ensemble", "ensemble_saps2", "saps2")
    }
    true_positives = {}
    for model in metrics_by_model:
        labels, risks = tables.connection.execute(
            """select list(label), list(risk) from predictions inner join episodes using (study, episode_id)
            where study = 'mortality' and split = 'cv' and model = ?""",
            [model],
        ).fetchall()[0]
        false_positive_rates, true_positive_rates, _ = roc_curve(labels, risks)
        true_positives[model] = sum(labels) * np.interp(
            FALSE_POSITIVE_RATES, false_positive_rates, true_positive_rates
        )
    checks = {
        "Both ensembles' AUROC intervals lie above SAPS II's": all(
            metrics_by_model[model]["auroc"]["ci_low"] > metrics_by_model["saps2"]["auroc"]["ci_high"]
            for model in ("ensemble", "ensemble_saps2")
        ),
        "At one of those rates or more, the ensemble finds twice as many deaths": bool(
            (true_positives["ensemble"] >= 2 * true_positives["saps2"]).any()
        ),
    }
    return make_result(
        checks, metrics_by_model=metrics_by_model, true_positives=true_positives, rates=FALSE_POSITIVE_RATES
    )


def check_scaling(tables: ResultTables) -> Row:
    experiments = tables.get_experiments("scaling")
    raw, *scaled = (experiments[method]["auroc"]["value"] for method in ("raw", "standard", "minmax"))
    check = f"Raw AUROC is within {AUROC_TOLERANCE} of the better of standard and min-max"
    return make_result({check: raw >= max(scaled) - AUROC_TOLERANCE}, experiments=experiments)


def check_windows(tables: ResultTables) -> Row:
    experiments, saps2 = tables.get_window_experiments(), tables.get_metrics("metrics", "saps2")["auroc"]
    checks = {
        f"At 12 hours, AUROC is at least SAPS II's less {AUROC_TOLERANCE}": experiments[12]["auroc"]["value"]
        >= saps2["value"] - AUROC_TOLERANCE,
        "At 24 hours, its interval lies above SAPS II's": experiments[24]["auroc"]["ci_low"]
        > saps2["ci_high"],
        "It rises with every longer window": all(
            shorter["auroc"]["value"] < longer["auroc"]["value"]
            for shorter, longer in pairwise(experiments.values())
        ),
    }
    return make_result(checks, experiments=experiments, saps2=saps2)


def check_sample_size(tables: ResultTables) -> Row:
    curve = [experiment["auroc"] for experiment in tables.get_experiments("sample_size").values()]

    def has_plateau_from(size: int) -> bool:
        return all(
            row["value"] >= curve[-1]["value"] - AUROC_TOLERANCE
            for row in curve
            if row["sample_size"] >= size
        )

    checks = {
        f"From {size:,} episodes on, AUROC is within {AUROC_TOLERANCE} of that with all": has_plateau_from(
            size
        )
        for size in (500, 3000)
    }
    [summary] = tables.fetch_rows(
        "from design_summary where study = 'mortality' and analysis = 'sample_size'"
    )
    return make_result(checks, curve=curve, finding=summary["finding"])


def check_class_ratio(tables: ResultTables) -> Row:
    experiments = tables.get_experiments("class_ratio")
    balanced, imbalanced = experiments["50:50"], experiments["95:5"]

    def is_clearly_lower(name: str) -> bool:
        return imbalanced[name]["ci_high"] < balanced[name]["ci_low"]

    checks = {
        "AUROC does not clearly fall from 50:50 to 95:5": not is_clearly_lower("auroc"),
        "Accuracy clearly rises": imbalanced["accuracy"]["ci_low"] > balanced["accuracy"]["ci_high"],
        "F1, MCC and MCC-F1 clearly fall": all(map(is_clearly_lower, ("f1", "mcc", "mcc_f1"))),
    }
    return make_result(checks, experiments=experiments)


def check_length_of_stay(tables: ResultTables) -> Row:
    experiments = {}
    for days in (7, 14):
        study = f"stay_over_{days}_days"
        study_window = {48: tables.get_metrics("metrics", "ensemble", study)}
        experiments |= {
            (days, hours): experiment
            for hours, experiment in sorted((tables.get_window_experiments(study) | study_window).items())
        }
    fitted = [experiment for experiment in experiments.values() if experiment["auroc"]["value"] is not None]
    checks = {
        "Some window gives an AUROC above 0.95": any(
            experiment["auroc"]["value"] > 0.95 for experiment in fitted
        ),
        "Some window gives an MCC-F1 above 0.8": any(
            experiment["mcc_f1"]["value"] > 0.8 for experiment in fitted
        ),
    }
    return make_result(checks, experiments=experiments)


CLAIMS = {
    "3.1": ("The ensemble beats its members and standalone models", check_other_models),
    "3.2": ("It beats SAPS II, and finds twice as many deaths", check_saps2),
    "3.3": ("It needs no scaling", check_scaling),
    "3.4": ("It works with a short window, and improves with a longer one", check_windows),
    "3.5": ("It levels off at about 500 episodes, and is stable from 3,000", check_sample_size),
    "3.6": ("Accuracy misleads when classes are imbalanced", check_class_ratio),
    "3.7": ("It predicts long stays with an AUROC above 0.95", check_length_of_stay),
}


def evaluate_claims(connection: DuckDBPyConnection) -> dict[str, Row]:
    return {
        section: {"title": title} | check_claim(ResultTables(connection))
        for section, (title, check_claim) in CLAIMS.items()
    }
