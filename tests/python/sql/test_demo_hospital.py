"""The demo hospital has a predictable outcome, is deterministic, and is unbiased unless `faults` is set."""

import numpy as np
import pytest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sql_builds import build_in_time_zone, build_sql, parse_project

TABLES = [
    "person",
    "care_site",
    "visit_occurrence",
    "visit_detail",
    "death",
    "measurement",
    "procedure_occurrence",
    "drug_exposure",
    "condition_occurrence",
]
OUTCOME_TABLES = ["person", "visit_occurrence", "visit_detail", "death", "condition_occurrence"]
BLACK = 8516
CHANGED_YEAR = 2024
BUILD_UNTESTED = "build --exclude resource_type:test"


def build_demo(directory, select="+path:models/demo", **demo):
    return build_sql(directory, None, select, command=BUILD_UNTESTED, manifest=parse_project("{}"), demo=demo)


@pytest.fixture(scope="module")
def clean_project(tmp_path_factory):
    return build_demo(tmp_path_factory.mktemp("clean"))


@pytest.fixture(scope="module")
def faulty_project(tmp_path_factory):
    return build_demo(tmp_path_factory.mktemp("faulty"), faults=["biased_measurement", "practice_change"])


def compute_fingerprint(project, table, max_person_id=10**9):
    where = "" if table == "care_site" else f"where person_id <= {max_person_id}"
    return project.fetch_rows(
        f"select count(*), sum(hash(rows)) from main_demo.wardcast_demo_{table} as rows {where}"
    )


def predict_risks(project):
    """Return each ended ICU admission, with a risk of death from its median values on the ICU's second day."""
    values = project.fetch_frame("""
        with stays as (
            select visit_occurrence_id, min(visit_detail_start_datetime) as started_at
            from main_demo.wardcast_demo_visit_detail where visit_detail_concept_id = 32037 group by all
        )
        select person_id, visit_occurrence_id, race_concept_id as race, year(started_at) as year,
            discharged_to_concept_id != 0 as died, measurement_source_value as variable,
            median(value_as_number) as value
        from stays
        join main_demo.wardcast_demo_visit_occurrence using (visit_occurrence_id)
        join main_demo.wardcast_demo_person using (person_id)
        join main_demo.wardcast_demo_measurement using (person_id, visit_occurrence_id)
        join main_internal.wardcast_seed_demo_measures as measures on measurement_source_value = variable
        where visit_end_datetime > started_at + interval 48 hours
            and measurement_datetime - started_at between interval 24 hours and interval 48 hours
            and unit_source_value = measures.unit and value_as_number between lowest and highest
        group by all
    """)
    keys = ["person_id", "visit_occurrence_id", "race", "year", "died"]
    features = values.pivot(index=keys, columns="variable", values="value").sort_index()
    stays = features.index.to_frame(index=False)
    model = make_pipeline(SimpleImputer(), StandardScaler(), LogisticRegression(alpha=20))
    predicted = cross_val_predict(
        model, features, stays.died, groups=stays.person_id, cv=GroupKFold(), method="predict_proba"
    )
    return stays.assign(risk=predicted[:, 1])


def compute_excess_deaths(stays):
    """Return observed minus expected deaths, in standard errors."""
    return (stays.died - stays.risk).sum() / np.sqrt((stays.risk * (1 - stays.risk)).sum())


def test_death_auroc_is_between_80_and_90_percent(clean_project):
    stays = predict_risks(clean_project)
    assert 0.8 < roc_auc_score(stays.died, stays.risk) < 0.9


def test_no_race_or_year_has_excess_deaths_without_faults(clean_project):
    stays = predict_risks(clean_project)
    for attribute in ["race", "year"]:
        assert stays.groupby(attribute).apply(compute_excess_deaths).abs().max() < 2.5


def test_each_fault_causes_excess_deaths_in_its_group(faulty_project):
    stays = predict_risks(faulty_project)
    assert compute_excess_deaths(stays[stays.race == BLACK]) > 3
    assert compute_excess_deaths(stays[stays.year == CHANGED_YEAR]) > 3


def test_lactate_is_missing_in_last_year_only_with_practice_change(clean_project, faulty_project):
    query = """
        select list(distinct year(measurement_date) order by year(measurement_date))
        from main_demo.wardcast_demo_measurement where measurement_source_value = 'lactate'
    """
    assert clean_project.fetch_value(query) == [2021, 2022, 2023, CHANGED_YEAR]
    assert faulty_project.fetch_value(query) == [2021, 2022, 2023]


def test_faults_change_no_outcome_table(clean_project, faulty_project):
    for table in OUTCOME_TABLES:
        assert compute_fingerprint(faulty_project, table) == compute_fingerprint(clean_project, table)


def test_rows_do_not_depend_on_person_count_threads_or_time_zone(clean_project, tmp_path):
    select, manifest = "+path:models/demo", parse_project("{}")
    small_project = build_in_time_zone(
        "Pacific/Auckland",
        tmp_path,
        None,
        select,
        manifest,
        command=BUILD_UNTESTED,
        threads=2,
        demo={"people": 100},
    )
    for table in TABLES:
        assert compute_fingerprint(small_project, table) == compute_fingerprint(
            clean_project, table, max_person_id=100
        )


def test_different_seed_gives_different_visits(clean_project, tmp_path):
    other_project = build_demo(tmp_path, "+wardcast_demo_visit_occurrence", people=100, seed=2)
    assert compute_fingerprint(other_project, "visit_occurrence") != compute_fingerprint(
        clean_project, "visit_occurrence", max_person_id=100
    )


@pytest.mark.parametrize(
    "from_clause",
    [
        "visit_occurrence where visit_end_date is null",
        "visit_occurrence group by person_id having count(*) > 1",
        "measurement where available_datetime > measurement_datetime + interval 4 hours",
        "measurement where unit_source_value = '°F'",
        "measurement where value_as_number = -1",
        "measurement where operator_concept_id is not null",
        "measurement where visit_occurrence_id is null",
        "measurement group by measurement_id // 10, value_as_number having count(*) > 1",
        "measurement group by measurement_id // 10 having count(distinct value_as_number) > 1",
    ],
)
def test_demo_has_edge_cases_of_real_exports(clean_project, from_clause):
    assert (
        clean_project.fetch_value(
            f"select count(*) from (select 1 from main_demo.wardcast_demo_{from_clause})"
        )
        >= 10
    )


def test_no_measurement_is_after_death_or_extract(clean_project):
    assert not clean_project.fetch_rows("""
        select measurement_id from main_demo.wardcast_demo_measurement
        left join main_demo.wardcast_demo_death using (person_id)
        where measurement_datetime > death_datetime or measurement_date > death_date
            or greatest(measurement_datetime, available_datetime) >= '2025-01-01'
    """)
