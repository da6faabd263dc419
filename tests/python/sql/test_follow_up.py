"""A label is 0 only where follow-up covers its horizon, and a study without such labels has a follow-up error."""

import pytest

from omop import Hospital, to_timestamp
from sql_builds import build_from_template, try_build

DAY_COUNT, LAST_DEATH_DAY = 200, 100
DEATH = {"window_after_hours": 24, "outcome": "hospital_death", "anchor": "hospital_admission"}
STUDIES = {
    "death": DEATH,
    "month": DEATH | {"outcome": {"death_within_days": 30}},
    "return": {
        "anchor": "hospital_discharge",
        "window_before_hours": 72,
        "outcome": {"readmission_within_days": 30},
    },
}
SELECTOR = "+wardcast_int_source_warnings wardcast_seed_warnings +wardcast_int_fit_studies"


def write_hospital(directory, last_death_day=DAY_COUNT, has_later_deaths=True, first_death_day=0):
    """Write one admission a day, whose person_id is that day. Every fourth dies. One visit is a year late."""
    hospital = Hospital()
    for day in [*range(DAY_COUNT), DAY_COUNT + 365]:
        person_id, start = hospital.add_person(person_id=day), 24 * day + day / 25
        hospital.add_visit(person_id, start, start + 72)
        if first_death_day <= day <= last_death_day and (day % 4 == 0 or (day % 8 == 1 and has_later_deaths)):
            hospital.add_death(person_id, start + (72 if day % 4 == 0 else 300))
    hospital.add_measurement(0, "weight", 70, measurement_concept_id=2_000_000_001)
    hospital.add_drug_exposure(0, 1321341, 5, 32833)
    source = hospital.write_csv(directory / "omop")
    if "death" not in hospital.tables:
        (source / "death.csv").write_text("person_id,death_date\n")
    return source


def get_last_labelled_days(project):
    return dict(
        project.fetch_rows("select study, max(person_id) from episodes where label is not null group by all")
    )


def get_warnings(project, study):
    query = """select kind, severity || ': ' || format(template, arguments[1])
        from (select * replace (arguments || [''] as arguments) from main_internal.wardcast_int_source_warnings)
        join main_internal.wardcast_seed_warnings using (message_id) where study = ?"""
    return dict(project.fetch_rows(query, study))


def get_follow_up_errors(project):
    return dict(
        project.fetch_rows("select study, follow_up_error from main_internal.wardcast_int_fit_studies")
    )


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return write_hospital(tmp_path_factory.mktemp("follow_up"), LAST_DEATH_DAY)


@pytest.fixture(scope="module")
def built_project(source):
    return build_from_template(source.parent, source, SELECTOR, studies=STUDIES)


def test_no_label_horizon_exceeds_death_or_visit_coverage(built_project):
    # The last hospital death is on day 103, and the last dense admission on day 199.
    assert get_last_labelled_days(built_project) == {"death": 100, "month": 73, "return": 166}
    assert built_project.get_labels("death", 104) == ["after_deaths_end"]
    assert built_project.get_labels("return", 190) == ["after_visits_end"]
    assert built_project.fetch_value("select distinct data_ends_at from studies") > to_timestamp(
        24 * (DAY_COUNT + 365)
    )


def test_death_table_that_ends_early_raises_alarm(built_project):
    assert get_warnings(built_project, "death")["deaths_stop_early"].startswith(
        "alarm: The death table stops in 2020-06"
    )
    assert "deaths_stop_early" not in get_warnings(built_project, "return")


def test_unmapped_measurements_and_drug_orders_are_reported(built_project):
    failed_checks = built_project.fetch_rows(
        "select check_name from quality_checks where status = 'failed' and check_name like '%Mapped'"
    )
    assert failed_checks == [("measurementsAreMapped",), ("vitalSignsAreMapped",)]
    warnings = get_warnings(built_project, "return")
    assert warnings["measurements_not_mapped"].startswith("alarm: No row of the measurement table")
    assert warnings["drug_orders_used"].startswith("caution")


def test_settings_override_the_ends_of_follow_up(source, tmp_path):
    settings = {"data_ends_at": str(to_timestamp(24 * 300)), "deaths_end_at": str(to_timestamp(24 * 50 + 12))}
    project = build_from_template(
        tmp_path, source, "+wardcast_episodes +wardcast_inferences", studies=STUDIES, **settings
    )
    assert get_last_labelled_days(project) == {"death": 47, "month": 20, "return": 199}
    assert project.fetch_value("select bool_and(is_set) from inferences where inference = 'follow_up_end'")


def test_empty_death_table_gives_no_death_label(tmp_path):
    project = build_from_template(
        tmp_path, write_hospital(tmp_path, last_death_day=-1), SELECTOR, studies=STUDIES
    )
    assert set(get_last_labelled_days(project)) == {"return"}
    errors = get_follow_up_errors(project)
    assert all(
        "death table" in errors[study] and "concept_roles.died" in errors[study]
        for study in ["death", "month"]
    )
    assert errors["return"] is None
    assert get_warnings(project, "death")["no_death_table"].startswith("alarm")


def test_death_labels_require_table_coverage_and_deaths_after_discharge_unless_overridden(tmp_path):
    source = write_hospital(tmp_path, has_later_deaths=False, first_death_day=80)
    project = build_from_template(tmp_path, source, "+wardcast_int_fit_studies", studies=STUDIES)
    assert set(get_last_labelled_days(project)) == {"death", "return"}
    assert "set death_records: complete" in get_follow_up_errors(project)["month"]
    # The first death is on day 83.
    assert [project.get_labels("death", day) for day in (81, 83)] == [["before_deaths_start"], ["0"]]

    selector = "wardcast_int_follow_up+,+wardcast_episodes"
    settings = {"death_records": "complete", "deaths_start_at": str(to_timestamp(24 * 70))}
    assert try_build(project, source, selector, studies=STUDIES, **settings) == ""
    labels = [project.get_labels("month", day) for day in (68, 79, 80)]
    assert labels == [["before_deaths_start"], ["0"], ["1"]]
