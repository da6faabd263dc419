"""Gives the report sections access to one study's rows of the result tables."""

from collections.abc import Mapping
from typing import Any

from duckdb import ColumnExpression, ConstantExpression

from wardcast.disclosure import SHAREABLE, SUPPRESSED, Policy
from wardcast.formatting import format_name
from wardcast.metrics.suppression import RowsByMetric, suppress_small_counts
from wardcast.metrics.tables import Relation, Row, StudyMetadata
from wardcast.ml.ensemble_specs import ENSEMBLE
from wardcast.ml.supplied_scores import RECALIBRATED_SUFFIX


class Results:
    def __init__(
        self, study: StudyMetadata, tables: Mapping[str, Relation], policy: Policy = SHAREABLE
    ) -> None:
        self.policy = policy
        self.study = study
        self.settings = study.settings
        self._tables = tables
        self._row_cache: dict[str, list[Row]] = {}
        self.statement = self.get_row("evidence_statements")
        self.split: str | None = self.statement["split"]

    def get_rows(self, table: str, **filters: Any) -> list[Row]:
        """Return the study's rows that match `filters`. A table with no `study` column is shared by all."""
        if table not in self._row_cache:
            relation = self._tables[table]
            relation = self.study.filter_rows(relation) if "study" in relation.columns else relation
            self._row_cache[table] = [
                dict(zip(relation.columns, row, strict=True)) for row in relation.order("all").fetchall()
            ]
        rows = self._row_cache[table]
        for column, value in filters.items():
            rows = [row for row in rows if row[column] == value]
        return rows

    def filter_table(self, table: str, **filters: str | None) -> Relation:
        """Return the study's rows that match `filters` as a relation, for a table too large to fetch."""
        relation = self.study.filter_rows(self._tables[table])
        for column, value in filters.items():
            relation = relation.filter(ColumnExpression(column) == ConstantExpression(value))
        return relation

    def get_row(self, table: str, **filters: Any) -> Row:
        [row] = self.get_rows(table, **filters)
        return row

    def get_estimates(self, model: str = ENSEMBLE, split: str | None = None) -> RowsByMetric:
        rows = self.get_rows("metrics", model=model, split=split or self.split)
        return suppress_small_counts({row["metric"]: row for row in rows}, self.policy)

    @property
    def has_performance(self) -> bool:
        auroc = self.get_estimates().get("auroc")
        return isinstance(auroc, dict) and auroc["value"] is not None

    def get_cohort_rows(self, table: str, **filters: Any) -> list[Row]:
        """Return the matching rows, or none if the cohort has a small person count."""
        person_count = max((row["people"] for row in self.get_rows("baseline_table")), default=0)
        return [] if self.policy.is_small(person_count) else self.get_rows(table, **filters)

    def get_variable_meaning(self, variable: str) -> str:
        return str(self.get_row("variables", variable=variable)["meaning"])

    def get_counts(self, row: Row) -> Row:
        """Return the episodes, people and events of an estimate, rounded unless it covers the whole cohort.

        A subset can differ from the whole cohort, or from one of its groups, by a small count.
        """
        names = ("n", "events", "people")
        if self.policy.has_small_class(row):
            return dict.fromkeys(names, SUPPRESSED)
        return {
            name: row[name] if self.is_whole_cohort(row) else self.policy.round_count(row[name])
            for name in names
        }

    def is_whole_cohort(self, row: Row) -> bool:
        return bool(row["n"] == self.get_estimates()["auroc"]["n"])

    def get_model_label(self, model: str) -> str:
        if model in self.settings["scores"]:
            return f"{model}, as supplied"
        if (score := model.removesuffix(RECALIBRATED_SUFFIX)) in self.settings["scores"]:
            return f"{score}, recalibrated here"
        row = self.get_row("models", model=model)
        if row["role"] == "member":
            return f"{format_name(row['learner'])}, {row['feature_set'].replace('_', ' ')} features"
        return format_name(model)
