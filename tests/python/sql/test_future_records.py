"""The time of the build limits which predictions are due."""

from datetime import UTC, datetime, timedelta

from omop import START, Hospital
from sql_builds import build_sql


def test_record_in_the_near_future_makes_no_prediction_due(tmp_path):
    hospital, now_hours = Hospital(), (datetime.now(UTC).replace(tzinfo=None) - START) // timedelta(hours=1)
    person_ids = [hospital.add_person(), hospital.add_person()]
    for person_id, start in zip(person_ids, [now_hours - 30, now_hours - 3], strict=True):
        hospital.add_visit_detail(person_id, hospital.add_visit(person_id, start, None), start, None)
    hospital.add_measurement(person_ids[0], "heart_rate", 80, now_hours + 40)
    project = build_sql(tmp_path, hospital.write_csv(tmp_path / "omop"), "+wardcast_episodes")
    exclusions = project.fetch_rows("select exclusion from episodes order by person_id")
    assert exclusions == [(None,), ("prediction_not_due",)]
