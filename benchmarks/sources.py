"""Generates OMOP sources of any size, in shapes that put load on different stages of a build."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb
from projects import ROOT

SEEDS = ROOT / "seeds"
FIRST_CUSTOM_CONCEPT_ID = 2_000_000_000


@dataclass(frozen=True)
class Shape:
    rows_per_person: int = 400
    window_hours: int = 48
    # One person in `people_per_stay` has a stay. The rows of the others belong to no cohort.
    people_per_stay: int = 1
    study_count: int = 1
    custom_variable_count: int = 0

    def make_settings(self, source_directory: Path, **study_settings: Any) -> dict[str, Any]:
        """Each study has a different window, so that no study can reuse the features of another."""
        outcome = {"stay_over_days": self.window_hours // 24 + 7}
        entry = {"group": "laboratory", "unit": "U/L", "min": 1, "max": 100}
        return {
            "omop_path": str(source_directory),
            "studies": {
                f"study_{index}": {"window_after_hours": self.window_hours - 4 * index, "outcome": outcome}
                | study_settings
                for index in range(self.study_count)
            },
            "dictionary": {
                f"custom_{index}": entry | {"concepts": [FIRST_CUSTOM_CONCEPT_ID + index]}
                for index in range(self.custom_variable_count)
            },
        }


SHAPES = {
    "short_stays": Shape(),
    "mostly_outpatients": Shape(people_per_stay=20),
    "long_stays": Shape(rows_per_person=100_000, window_hours=24 * 14),
    "ten_studies": Shape(study_count=10),
    "many_variables": Shape(rows_per_person=4000, custom_variable_count=500),
}


def write_source(directory: Path, row_count: int, shape: Shape, extension: str = "parquet") -> Path:
    """Write `row_count` measurements: 75% are five vital signs with shared timestamps, and 1% are duplicates.

    Severity raises a person's values and length of stay. Every variable is numeric, with missing code -1.
    """
    directory.mkdir(parents=True)
    person_count = max(row_count // shape.rows_per_person, 1)
    start_at = "timestamp '2020-01-01 08:07' + to_hours(person_id % 20000)"
    severity = "(hash(person_id) % 100) / 100"
    end_at = (
        f"{start_at} + to_hours(({shape.window_hours} + 24 + 150 * {severity} + hash(-person_id) % 70)::int)"
    )
    batch_count = shape.rows_per_person // 20
    tables = {
        "person": f"select person_id, 1940 + person_id % 60 as year_of_birth from range({person_count}) as ids (person_id)",
        "visit_occurrence": f"""
            select person_id as visit_occurrence_id, person_id, 32037 as visit_concept_id,
                {start_at} as visit_start_datetime, {end_at} as visit_end_datetime
            from range(0, {person_count}, {shape.people_per_stay}) as ids (person_id)""",
        "measurement": f"""
            with entries as (
                select variable, min(concept_id) as concept_id, unit, min_plausible, max_plausible
                from '{SEEDS}/wardcast_seed_variables.csv' join '{SEEDS}/wardcast_seed_variable_concepts.csv' using (variable)
                where variable_group in ('vital', 'laboratory') and variable not in ('consciousness', 'base_excess')
                group by variable, unit, min_plausible, max_plausible
                union all
                select 'custom_' || n, {FIRST_CUSTOM_CONCEPT_ID} + n, 'U/L', 1, 100 from range({shape.custom_variable_count}) as numbers (n)
            ), dictionary as (
                select *, row_number() over (
                    order by variable not in ('heart_rate', 'spo2', 'respiratory_rate', 'systolic_line', 'diastolic_line'), variable
                ) - 1 as variable_index from entries
            ), row_keys as (
                select id, id - (id % 100 = 99)::int as row_key, row_key // {shape.rows_per_person} as person_id,
                    row_key % {shape.rows_per_person} // 20 as batch_index, row_key % 20 as batch_offset,
                    if(batch_offset < 15, batch_offset % 5, 5 + (hash(row_key, 1) // 2)::bigint % (select count(*) - 5 from dictionary)) as variable_index
                from range({row_count}) as ids (id)
            )
            select id as measurement_id, person_id, concept_id as measurement_concept_id, unit as unit_source_value,
                {start_at} + to_minutes((batch_index * 4 + batch_offset // 5) * {shape.window_hours * 15} // {batch_count}) as measurement_datetime,
                round(min_plausible + (max_plausible - min_plausible) * (hash(row_key) % 1000 / 1250 + {severity} / 5), 2)
                    as value_as_number
            from row_keys join dictionary using (variable_index)""",
    }
    for name, query in tables.items():
        duckdb.execute(f"set enable_progress_bar = false; copy ({query}) to '{directory}/{name}.{extension}'")
    return directory
