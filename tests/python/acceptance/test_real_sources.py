"""Real exports, against figures known from their sources and a calculation that shares no SQL with wardcast."""

import numpy as np
import pandas as pd
import pytest

from harness import ROOT, Project, get_real_data_path
from omop import BILLING
from reports import get_chart_line, get_section_text, read_report
from sql_builds import build_sql

AGGREGATES = ["min", "max", "first", "last", "mean"]


def test_icu2012_has_published_stay_and_death_counts(icu2012):
    query = "select count(*), count(label), sum(label) from episodes where study = 'mortality_48h' and exclusion is null"
    assert icu2012.fetch_rows(query) == [(8000, 7886, 1122)]


def test_icu2012_features_agree_with_pandas(icu2012):
    def read_table(name):
        return pd.read_parquet(get_real_data_path(f"icu2012/omop/{name}.parquet"))

    concepts = pd.read_csv(ROOT / "seeds/wardcast_seed_variable_concepts.csv")
    variables = pd.read_csv(ROOT / "seeds/wardcast_seed_variables.csv")
    rows = (
        read_table("measurement")
        .merge(concepts, left_on="measurement_concept_id", right_on="concept_id")
        .merge(variables, on="variable")
        .merge(read_table("visit_detail")[["person_id", "visit_detail_start_datetime"]], on="person_id")
    )
    minutes = (rows.measurement_datetime - rows.visit_detail_start_datetime).dt.total_seconds() / 60
    rows = rows[
        (minutes >= 0)
        & (minutes + 60 * (rows.variable_group == "laboratory") <= 48 * 60)
        & rows.value_as_number.between(rows.min_plausible, rows.max_plausible)
    ]
    expected = (
        rows.sort_values(["measurement_datetime", "measurement_id"])
        .drop_duplicates(["person_id", "variable", "measurement_datetime", "value_as_number"])
        .groupby(["person_id", "variable"])
        .value_as_number.agg(AGGREGATES)
    )
    actual = icu2012.fetch_frame(
        """select person_id, variable, aggregate, value from features join episodes using (study, episode_id)
        where study = 'mortality_48h'"""
    ).pivot(index=["person_id", "variable"], columns="aggregate", values="value")
    assert len(expected) > 200_000
    pd.testing.assert_frame_equal(actual[AGGREGATES], expected, check_names=False, atol=1e-6, rtol=0)


def build_study(directory, name, study):
    project = Project(directory)
    settings = {"omop_path": str(get_real_data_path(f"{name}/omop")), "studies": {"s": study}}
    project.run_dbt("build", settings=settings)
    return project


@pytest.fixture(scope="module")
def mimic(tmp_path_factory):
    study = {"anchor": "every_icu_admission", "window_after_hours": 24, "outcome": "hospital_death"}
    return build_study(tmp_path_factory.mktemp("mimic"), "mimic_demo", study)


def get_mimic_table_sql(name):
    return f"read_csv('{get_real_data_path(f'mimic_demo/omop/{name}.csv.gz')}', sample_size = -1)"


def test_mimic_has_140_icu_stays_in_128_visits(mimic):
    assert mimic.fetch_rows("select count(*), count(distinct visit_occurrence_id) from episodes") == [
        (140, 128)
    ]


def test_mimic_results_are_used_only_after_available_datetime(mimic):
    query = f"""
        select source.available_datetime > windows.predict_at as is_late, count(known.row_id) as used
        from {get_mimic_table_sql("measurement")} as source
        join main_internal.wardcast_int_windows as windows on source.person_id = windows.person_id
            and source.measurement_datetime between windows.window_start_at and windows.predict_at
        left join main_internal.wardcast_int_window_values as known
            on known.window_id = windows.window_id and known.row_id = source.measurement_id
        where source.available_datetime is not null and not windows.is_untimed group by all"""
    used_counts = dict(mimic.fetch_rows(query))
    assert used_counts[True] == 0
    assert used_counts[False] > 3000


def test_mimic_temperatures_are_in_celsius(mimic):
    query = "select min(value), max(value) from features where variable = 'temperature' and aggregate in ('min', 'max')"
    [(lowest, highest)] = mimic.fetch_rows(query)
    assert 30 < lowest < highest < 42
    assert (
        mimic.fetch_value("select converted / usable from variable_audit where variable = 'temperature'")
        > 0.5
    )


def test_mimic_billing_codes_are_no_feature_of_same_visit(mimic):
    [(code_count, feature_count)] = mimic.fetch_rows(f"""
        select count(*), count(features.value)
        from {get_mimic_table_sql("condition_occurrence")} as source
        join main_internal.wardcast_int_event_concepts as events on source.condition_concept_id = events.concept_id
        join episodes on source.visit_occurrence_id = episodes.visit_occurrence_id and exclusion is null
        left join features on episodes.episode_id = features.episode_id and events.variable = features.variable
            and aggregate != 'history_count'
        where source.condition_type_concept_id = {BILLING} and events.variable = 'sepsis'""")
    assert code_count > 20
    assert feature_count == 0


def test_mimic_ledger_totals_equal_file_row_counts(mimic):
    for table, count in mimic.fetch_rows("select source_table, sum(row_count) from ledger group by all"):
        assert mimic.fetch_value(f"select count(*) from {get_mimic_table_sql(table)}") == count


def test_mimic_saps2_expected_deaths_are_near_observed(mimic):
    query = "select avg(risk) / avg(label) from saps2 join episodes using (study, episode_id) where label is not null"
    assert 0.67 < mimic.fetch_value(query) < 1.5


def test_eicu_has_hospital_death_labels_and_no_30_day_labels(tmp_path):
    at_24h = {"window_after_hours": 24}
    studies = {
        "s": at_24h | {"outcome": "hospital_death"},
        "month": at_24h | {"outcome": {"death_within_days": 30}},
    }
    project = build_sql(tmp_path, get_real_data_path("eicu_demo/omop"), "+wardcast_episodes", studies=studies)
    counts = project.fetch_rows(
        "select study, count(label), sum(label) from episodes group by all order by study"
    )
    assert counts == [("month", 0, None), ("s", 1865, 134)]


def test_synthea_builds_with_dates_only(tmp_path):
    study = {
        "anchor": "hospital_discharge",
        "window_before_hours": 72,
        "outcome": {"readmission_within_days": 30},
    }
    project = build_study(tmp_path, "synthea27", study)
    assert project.fetch_value("select count(*) from episodes") >= 12
    assert project.fetch_value(
        "select bool_and(usable = date_only) and sum(usable) > 1000 from variable_audit"
    )


def test_eicu_is_validated_by_site_against_supplied_apache(tmp_path):
    apache = {
        "path": str(get_real_data_path("eicu_demo/apache_iva.csv")),
        "column": "risk",
        "missing_codes": [-1],
    }
    study = {
        "window_after_hours": 24,
        "outcome": "hospital_death",
        "validation": ["site"],
        "scores": {"apache": apache},
    }
    # These change neither the splits nor the supplied risk.
    fast_settings = {
        "learners": ["logistic_regression"],
        "variables": ["age", "heart_rate", "lactate"],
        "baselines": [],
    }
    fast_settings |= {"shortcut_checks": False, "explanations": False, "bootstrap_resamples": 100}
    project = build_study(tmp_path, "eicu_demo", study | fast_settings)

    metrics = dict(
        project.fetch_rows("select metric, value from metrics where model = 'apache' and split = 'cv'")
    )
    assert (metrics["auroc"], metrics["observed_expected"]) == pytest.approx((0.847, 0.70), abs=0.005)
    folds = project.fetch_frame("from splits where split = 'site'")
    assert (
        folds["test_n"].sum() == 1865
        and np.ptp(folds["test_events"]) <= 1
        and folds["train_events"].min() > 100
    )

    html = read_report(project, "s")
    false_positive_rates, sensitivities = get_chart_line(html, "ROC curve", "comparator")
    assert np.trapezoid(sensitivities, false_positive_rates) == pytest.approx(metrics["auroc"], abs=0.002)
    title = "Decision curve, where the score was supplied"
    alert_position = get_chart_line(html, title, "threshold")[0][0]
    assert all(
        get_chart_line(html, title, style)[0].max() >= alert_position for style in ("main", "comparator")
    )
    assert "apache, recalibrated here" in get_section_text(html, "comparison")
    assert html.count(">hidden<") < 100
