"""Degrading a clean hospital never changes a label: each stays the same or becomes null.

The hospital follows the two conventions that dates cannot test: nobody is readmitted, or dies at home, on the day
of a discharge.
"""

import copy
import random
from datetime import datetime, time, timedelta

import pytest

from omop import VENTILATION, Hospital, to_timestamp
from sql_builds import build_from_template

DIED, HOME, STILL_A_PATIENT, CLAIM = 4216643, 8536, 32220, 32810
PERSON_COUNT, LAST_HOUR = 500, 24 * 400
AT_24H = {"window_after_hours": 24}
STUDIES = {
    "hospital_death": AT_24H | {"outcome": "hospital_death"},
    "icu_death": AT_24H | {"outcome": "icu_death"},
    "death_within_days": AT_24H | {"outcome": {"death_within_days": 20}},
    "stay": AT_24H | {"anchor": "hospital_admission", "outcome": {"stay_over_days": 7}},
    "icu_stay": AT_24H | {"outcome": {"icu_stay_over_days": 3}},
    "readmission": {
        "anchor": "hospital_discharge",
        "window_before_hours": 24,
        "outcome": {"readmission_within_days": 20},
    },
    "event": AT_24H | {"outcome": {"event": "ventilation", "within_hours": 48}},
    "value": AT_24H | {"outcome": {"value": "lactate", "over": 4, "within_hours": 48, "setting": "icu"}},
}
# Their horizons run from the prediction, so a different prediction time can have a different label.
RELATIVE_TO_PREDICTION = ("event", "value")
TIMESTAMP_COLUMNS = {
    "visit_occurrence": ["visit_start_datetime", "visit_end_datetime"],
    "visit_detail": ["visit_detail_start_datetime", "visit_detail_end_datetime"],
    "death": ["death_datetime"],
    "procedure_occurrence": ["procedure_datetime"],
    "measurement": ["measurement_datetime"],
}


def make_clean_hospital(generator):
    def draw_hours(low, high):
        return round(generator.uniform(low, high) * 60) / 60

    hospital = Hospital()
    for _ in range(PERSON_COUNT):
        person_id, start = hospital.add_person(), draw_hours(-24 * 40, LAST_HOUR)
        while True:
            icu_start = start + generator.choice([0, draw_hours(1, 40)])
            icu_end = icu_start + draw_hours(10, 150)
            outcome = generator.choices(
                ["icu_death", "ward_death", "later_death", "readmission", "home"], [2, 1, 2, 3, 3]
            )[0]
            end = icu_end + (0 if outcome == "icu_death" else draw_hours(2, 150))
            is_fatal = outcome in ("icu_death", "ward_death")
            visit_id = hospital.add_visit(
                person_id, start, end, discharged_to_concept_id=DIED if is_fatal else HOME
            )
            for detail_start, detail_end, concept_id in [
                (start, icu_start, 9201),
                (icu_start, icu_end, 32037),
                (icu_end, end, 9201),
            ]:
                if detail_end > detail_start:
                    hospital.add_visit_detail(
                        person_id, visit_id, detail_start, detail_end, visit_detail_concept_id=concept_id
                    )
            if generator.random() < 0.6:
                hospital.add_procedure(person_id, VENTILATION, draw_hours(icu_start + 1, end - 1))
            for _ in range(2):
                hospital.add_measurement(
                    person_id, "lactate", generator.choice([1, 5]), draw_hours(icu_start, end)
                )
            start = end + draw_hours(24, 24 * 35)
            if is_fatal or outcome == "later_death":
                hospital.add_death(person_id, end if is_fatal else start)
            if outcome != "readmission":
                break
    return hospital


def coarsen_times(hospital, generator):
    """Leave each column as it is, or reduce it to dates in one of the formats that exports use."""
    for table, columns in TIMESTAMP_COLUMNS.items():
        for column in columns:
            style = generator.choice(["timed", "date", "some_dates", time(0), time(12), time(23, 59, 59)])
            for row in hospital.tables[table]:
                if (
                    row[column] is None
                    or style == "timed"
                    or (style == "some_dates" and generator.random() < 0.5)
                ):
                    continue
                day = row[column].date()
                row[column.removesuffix("time")] = day
                row[column] = datetime.combine(day, style) if isinstance(style, time) else None


def truncate_at_extract(hospital, generator):
    """End open stays with null or the extract time, with or without the type STILL_A_PATIENT."""
    extracted_at = to_timestamp(generator.randrange(LAST_HOUR // 2, LAST_HOUR))
    end, record_type = generator.choice([(None, 0), (extracted_at, 0), (extracted_at, STILL_A_PATIENT)])
    for table, (start_column, *end_columns) in TIMESTAMP_COLUMNS.items():
        hospital.tables[table] = [row for row in hospital.tables[table] if row[start_column] <= extracted_at]
        for row in hospital.tables[table]:
            for column in end_columns:
                if row[column] > extracted_at:
                    type_column = column.replace("end_datetime", "type_concept_id")
                    row.update({column: end, type_column: record_type, "discharged_to_concept_id": 0})


def remove_discharge_codes(hospital, generator):
    for row in hospital.tables["visit_occurrence"]:
        row["discharged_to_concept_id"] = 0


def remove_death_table(hospital, generator):
    del hospital.tables["death"]


def truncate_death_table(hospital, generator):
    last_at = to_timestamp(generator.randrange(LAST_HOUR // 4, LAST_HOUR // 3))
    hospital.tables["death"] = [row for row in hospital.tables["death"] if row["death_datetime"] <= last_at]


def duplicate_visits(hospital, generator):
    """Duplicate some visits under a new id, either unchanged or as a claim with only dates."""
    for row in list(hospital.tables["visit_occurrence"]):
        duplicate = row | {"visit_occurrence_id": next(hospital.ids)}
        if generator.random() < 0.5 and row.get("visit_type_concept_id") != STILL_A_PATIENT:
            duplicate |= {"visit_type_concept_id": CLAIM, "discharged_to_concept_id": 0}
            for column in TIMESTAMP_COLUMNS["visit_occurrence"]:
                duplicate[column] = row[column] and datetime.combine(row[column].date(), time(0))
        if generator.random() < 0.5:
            hospital.tables["visit_occurrence"].append(duplicate)


def build_episodes(directory, hospital):
    project = build_from_template(
        directory, hospital.write_csv(directory / "omop"), "+wardcast_episodes", studies=STUDIES
    )
    return project.fetch_frame("select study, person_id, anchor_at, label from episodes")


@pytest.fixture(scope="module")
def clean_hospital():
    return make_clean_hospital(random.Random(0))


@pytest.fixture(scope="module")
def clean_episodes(clean_hospital, tmp_path_factory):
    episodes = build_episodes(tmp_path_factory.mktemp("clean"), clean_hospital)
    assert (episodes.groupby(["study", "label"]).size().unstack() > 40).all(axis=None)
    return episodes


@pytest.mark.parametrize(
    ("seed", "degradations"),
    [
        (1, [duplicate_visits, remove_death_table]),
        (2, [truncate_at_extract, remove_discharge_codes, coarsen_times]),
        (3, [truncate_at_extract, truncate_death_table, remove_discharge_codes, duplicate_visits]),
        (4, [truncate_death_table, duplicate_visits, coarsen_times]),
    ],
)
def test_degradation_leaves_each_label_unchanged_or_null(
    seed, degradations, clean_hospital, clean_episodes, tmp_path
):
    hospital, generator = copy.copy(clean_hospital), random.Random(seed)
    hospital.tables = copy.deepcopy(clean_hospital.tables)
    hospital.ids = iter(range(10**6, 10**7))
    for degrade in degradations:
        degrade(hospital, generator)
    labelled = build_episodes(tmp_path, hospital).dropna(subset="label")

    # An anchor moves by a day at most, and one person's anchors are further apart than that.
    pairs = labelled.reset_index().merge(clean_episodes, on=["study", "person_id"], suffixes=("", "_clean"))
    pairs = pairs.assign(shift=(pairs.anchor_at - pairs.anchor_at_clean).abs()).sort_values("shift")
    pairs = pairs.drop_duplicates("index")
    assert len(pairs) == len(labelled) > 0.2 * clean_episodes.label.count()
    assert pairs["shift"].max() <= timedelta(days=1)
    pairs = pairs[~pairs.study.isin(RELATIVE_TO_PREDICTION) | (pairs["shift"] == timedelta(0))]
    changed = pairs[pairs.label_clean.notna() & (pairs.label != pairs.label_clean).fillna(False)]
    assert changed.empty, changed.to_string()
