"""Small OMOP sources, written one row at a time."""

import csv
import itertools
from collections import defaultdict
from datetime import datetime, timedelta
from typing import NamedTuple

START = datetime(2020, 3, 4, 8, 30)
DEATH_AT_24H = {"s": {"window_after_hours": 24, "outcome": "hospital_death"}}
CONCEPTS = {
    "heart_rate": (3027018, 8483),
    "temperature": (3020891, 586323),
    "creatinine": (3016723, 8840),
    "lactate": (3047181, 8753),
    "platelets": (3024929, 8848),
    "potassium": (3023103, 8753),
    "troponin_t": (3019800, 8842),
    "ph": (3019977, 8482),
    "pao2": (3027801, 8876),
    "fio2": (3020716, 8554),
    "weight": (3025315, 9529),
    "urine_output": (3014315, 8587),
    "systolic_line": (3004249, 8876),
    "systolic_cuff": (21492239, 8876),
    "bun": (3013682, 8840),
    "gcs_eye": (3016335, 0),
    "gcs_motor": (3008223, 0),
    "gcs_verbal": (3009094, 0),
}
VENTILATION, SEPSIS, BILLING, PROBLEM_LIST = 4097246, 132797, 32821, 32840


def to_timestamp(hours):
    """Return the timestamp `hours` after START, or None if `hours` is None."""
    return None if hours is None else START + timedelta(hours=hours)


class Hospital:
    """Times are hours after START. Keyword arguments set or override any OMOP column."""

    def __init__(self):
        self.tables = defaultdict(list)
        self.ids = itertools.count(1)

    def add_row(self, table, **columns):
        row = {f"{table}_id": next(self.ids)} | columns
        self.tables[table].append(row)
        return row[f"{table}_id"]

    def add_person(self, **columns):
        return self.add_row("person", **{"year_of_birth": 1950, "gender_concept_id": 8532} | columns)

    def add_visit(self, person_id, start=0, end=240, **columns):
        times = {"visit_start_datetime": to_timestamp(start), "visit_end_datetime": to_timestamp(end)}
        return self.add_row(
            "visit_occurrence", person_id=person_id, **{"visit_concept_id": 9201} | times | columns
        )

    def add_visit_detail(self, person_id, visit_id, start=0, end=120, **columns):
        times = {
            "visit_detail_start_datetime": to_timestamp(start),
            "visit_detail_end_datetime": to_timestamp(end),
        }
        row = {"visit_detail_concept_id": 32037} | times | columns
        return self.add_row("visit_detail", person_id=person_id, visit_occurrence_id=visit_id, **row)

    def add_patient(self, end=240, icu_end=120, person_columns=None, **visit_columns):
        """Add a person with one visit and one ICU stay, which both start at hour 0. Return the person_id."""
        person_id = self.add_person(**person_columns or {})
        self.add_visit_detail(person_id, self.add_visit(person_id, 0, end, **visit_columns), 0, icu_end)
        return person_id

    def add_measurement(self, person_id, variable, value, hours=1, available_hours=None, **columns):
        concept_id, unit_concept_id = CONCEPTS[variable]
        row = {
            "measurement_concept_id": concept_id,
            "measurement_datetime": to_timestamp(hours),
            "available_datetime": to_timestamp(available_hours),
            "value_as_number": value,
            "unit_concept_id": unit_concept_id,
        }
        return self.add_row("measurement", person_id=person_id, **row | columns)

    def add_procedure(self, person_id, concept_id, hours, **columns):
        row = {"procedure_concept_id": concept_id, "procedure_datetime": to_timestamp(hours)}
        return self.add_row("procedure_occurrence", person_id=person_id, **row | columns)

    def add_condition(self, person_id, concept_id, hours, record_type, **columns):
        row = {"condition_concept_id": concept_id, "condition_start_datetime": to_timestamp(hours)}
        return self.add_row(
            "condition_occurrence",
            person_id=person_id,
            condition_type_concept_id=record_type,
            **row | columns,
        )

    def add_drug_exposure(self, person_id, concept_id, hours, record_type):
        row = {"drug_concept_id": concept_id, "drug_exposure_start_datetime": to_timestamp(hours)}
        return self.add_row("drug_exposure", person_id=person_id, drug_type_concept_id=record_type, **row)

    def add_death(self, person_id, hours, **columns):
        self.add_row("death", person_id=person_id, **{"death_datetime": to_timestamp(hours)} | columns)

    def write_csv(self, directory):
        directory.mkdir(parents=True)
        for table, rows in self.tables.items():
            with open(directory / f"{table}.csv", "w", newline="", encoding="utf-8") as file:
                columns = list(dict.fromkeys(column for row in rows for column in row))
                writer = csv.DictWriter(file, columns, lineterminator="\n")
                writer.writeheader()
                writer.writerows(rows)
        return directory


class Cases(NamedTuple):
    """A hospital with one person for each test case."""

    hospital: Hospital
    person_ids: dict[str, int]
