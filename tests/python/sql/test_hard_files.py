"""A source in any common export format gives the same rows as clean CSV files, or an error with its cause."""

import gzip
import hashlib
import re
import shutil
import sqlite3
from contextlib import closing
from datetime import date, datetime
from functools import partial

import duckdb
import pytest

from harness import Project
from omop import DEATH_AT_24H, Hospital, to_timestamp
from sql_builds import build_from_template, build_in_time_zone, build_sql, copy_template, try_build

TABLES = ["person", "visit_occurrence", "visit_detail", "measurement", "observation"]
STAGED = " ".join(f"+wardcast_stg_omop__{table}" for table in TABLES)
# wardcast_int_extract reads every staged table, and compares their time zones.
EXTRACT = "+wardcast_int_extract +wardcast_stg_omop__person +wardcast_stg_omop__concept"
EXTREME_IDS = [9223298823261397046, 9223298823261397047, -5]
MARKER = "Zebulon4471"


@pytest.fixture
def source(tmp_path):
    return make_hospital().write_csv(tmp_path / "o'mop [1] files")


def make_hospital():
    hospital = Hospital()
    for person_id in EXTREME_IDS:
        hospital.add_patient(person_columns={"person_id": person_id}, discharged_to_concept_id=4216643)
        hospital.add_measurement(person_id, "creatinine", 1.25, available_hours=2, unit_source_value="mg/dL")
        hospital.add_measurement(person_id, "heart_rate", None, hours=3)
    return hospital


def fetch_staged_rows(project, attach=""):
    return {
        table: project.fetch_rows(
            f"{attach}; select * exclude (has_zoned_time, has_naive_time) from main_staging.wardcast_stg_omop__{table} order by all"
        )
        for table in TABLES
    }


@pytest.fixture(scope="module")
def clean_rows(tmp_path_factory):
    directory = tmp_path_factory.mktemp("clean")
    rows = fetch_staged_rows(
        build_from_template(directory, make_hospital().write_csv(directory / "omop"), STAGED)
    )
    assert [row[0] for row in rows["person"]] == sorted(EXTREME_IDS)
    assert len(rows["measurement"]) == 6
    return rows


def rewrite_files(source, transform, table="*", encoding="utf-8"):
    for file in list(source.glob(f"{table}.csv")):
        file.write_bytes(transform(file.read_text()).encode(encoding))


def format_timestamps(text, time_format):
    return re.sub(
        r"2020-\d\d-\d\d \d\d:\d\d:\d\d",
        lambda match: datetime.fromisoformat(match[0]).strftime(time_format),
        text,
    )


def split_into_partitions(source, table, transforms):
    """Write one row of `table` to each file in `changes`, as its function converts the text."""
    header, *lines = (source / f"{table}.csv").read_text().splitlines()
    (source / f"{table}.csv").unlink()
    (source / table).mkdir()
    (source / table / "_SUCCESS").touch()
    for line, (name, transform) in zip(lines, transforms.items(), strict=True):
        content = transform(f"{header}\n{line}\n").encode()
        (source / table / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)


def format_as_windows(text):
    return "\ufeff" + (text.upper().replace("MG/DL", "mg/dL") + "\n  \n\n").replace("\n", "\r\n")


def convert_to_mixed_dialects(source):
    rewrite_files(source, format_as_windows, "person")
    (source / "person.csv").rename(source / "PERSON.csv")
    # The odd rows have no value_as_number.
    split_into_partitions(
        source,
        "measurement",
        {
            "decimal_commas.csv": lambda text: "sep=;\n" + text.replace(",", ";").replace(".", ","),
            "no_numbers.csv": str,
            "tabs.csv.gz": lambda text: text.replace(",", "\t"),
            "title.csv": lambda text: f"Results of {MARKER}\n\n{text}",
            "windows.csv": format_as_windows,
            "mixed.csv": lambda text: f'"{MARKER}, ward 3"\r' + text.replace("\n", "\r\n", 1),
        },
    )
    rewrite_files(source, lambda text: text.replace("discharged_to", "discharge_to"), "visit_occurrence")
    (source / "observation.csv").write_text(
        "observation_id,person_id,observation_concept_id,observation_date\n"
    )


def convert_to_mixed_date_formats(source):
    """Only the visits' ends have a day over 12, and they determine the order for the other tables."""
    rewrite_files(source, partial(format_timestamps, time_format="%m/%d/%Y %H:%M"), "visit_*")
    time_formats = [
        "%m/%d/%Y %I:%M:%S %p",
        "%d%b%Y:%H:%M:%S",
        "%d-%b-%y %I.%M.%S.%f000 %p",
        "%d%b%y:%H:%M",
        "%b %d %Y %I:%M%p",
        "%Y%m%d%H%M%S",
    ]
    transforms = {
        f"{index}.csv": partial(format_timestamps, time_format=time_format)
        for index, time_format in enumerate(time_formats)
    }
    split_into_partitions(source, "measurement", transforms)


def convert_to_parquet(source, select="*", all_text=False):
    for file in list(source.iterdir()):
        with duckdb.connect() as connection:
            table = connection.read_csv(str(file).replace("[", "[[]"), all_varchar=all_text)
            table.select(select if file.stem == "measurement" else "*").to_parquet(
                str(file.with_suffix(".parquet"))
            )
        file.unlink()


def convert_to_text_parquet(source):
    rewrite_files(source, partial(format_timestamps, time_format="%d.%m.%Y %H:%M"), "visit_*")
    convert_to_parquet(source, all_text=True)


@pytest.mark.parametrize(
    "convert_source",
    [convert_to_mixed_dialects, convert_to_mixed_date_formats, convert_to_parquet, convert_to_text_parquet],
)
def test_file_format_does_not_change_staged_rows(convert_source, source, clean_rows, tmp_path):
    convert_source(source)
    assert fetch_staged_rows(build_from_template(tmp_path, source, STAGED)) == clean_rows


def test_source_encoding_and_date_format_are_applied(tmp_path):
    hospital = Hospital()
    person_id = hospital.add_patient(person_columns={"birth_datetime": "04-MAR-50"})
    for text in ["20200304093000", "20200304", "04MAR2020", "04MAR2020:09:30", "01JAN0001", "01JAN1753"]:
        hospital.add_measurement(
            person_id, "creatinine", 88, measurement_datetime=text, unit_source_value="µmol/L"
        )
    source = hospital.write_csv(tmp_path / "omop")
    rewrite_files(source, str, encoding="latin-1")
    project = build_from_template(
        tmp_path, source, STAGED, source_encoding="Latin-1", date_format="%Y%m%d%H%M%S"
    )

    assert project.fetch_value("select born_on from main_staging.wardcast_stg_omop__person") == date(
        1950, 3, 4
    )
    rows = project.fetch_rows(
        "select occurred_at, occurred_precision, unit_text, parse_error "
        "from main_staging.wardcast_stg_omop__measurement order by row_id"
    )
    timed, date_only, placeholder = (to_timestamp(1), "time"), (to_timestamp(-8.5), "day"), (None, None)
    expected = [timed, date_only, date_only, timed, placeholder, placeholder]
    assert rows == [(*timestamp, "µmol/L", None) for timestamp in expected]


def test_supplied_files_use_dialect_detection_and_require_current_manifest(source, tmp_path):
    scores, ratings = tmp_path / "scores.csv", tmp_path / "ratings.txt"
    scores.write_text("sep=;\nPERSON_ID;Risk\n-5;−0,25\n1;n/a\n")
    ratings.write_bytes(b"Chart review\r\n\nperson_id\trater\trating\n-5\tA\tyes\r\n")
    study = DEATH_AT_24H["s"] | {
        "scores": {"vendor": {"path": str(scores), "column": "Risk", "by": "person_id"}},
        "agreement": {"review": {"path": str(ratings), "by": "person_id"}},
    }
    selection = "wardcast_int_score_rows wardcast_int_rating_rows"
    project = build_sql(tmp_path, source, f"+wardcast_int_file_manifest {selection}", studies={"s": study})
    assert project.fetch_rows(
        "select key, value from main_internal.wardcast_int_score_rows order by key"
    ) == [
        (-5, -0.25),
        (1, None),
    ]
    assert project.fetch_rows("select key, rater, rating from main_internal.wardcast_int_rating_rows") == [
        (-5, "A", "yes")
    ]

    # The manifest of the last build is valid only for files that have not changed.
    scores.write_text("risk,person_id\n1,-5\n")
    error = try_build(project, source, selection, studies={"s": study})
    assert "scores.csv have changed since the file manifest was built" in error
    assert "ratings.txt" not in error


def test_invalid_omop_path_leaves_variables_table_unchanged(source, tmp_path):
    project = build_sql(tmp_path, source, "+wardcast_variables")
    variables = project.fetch_rows("from variables order by all")
    with closing(sqlite3.connect(tmp_path / "cdm.db")) as database:
        database.execute("create table person (person_id)")
    for path, selection, expected in [
        (tmp_path / "cdm.db", "+wardcast_variables", "is a SQLite database"),
        (tmp_path / "absent", "wardcast_variables", "does not exist"),
    ]:
        error = try_build(project, path, selection, dictionary={"lactate": {"max": 20}})
        assert expected in error
        assert "Traceback" not in error
        assert project.fetch_rows("from variables order by all") == variables


def test_mixed_zoned_and_naive_times_require_source_timezone(source, clean_rows, tmp_path):
    rewrite_files(
        source, lambda text: text.replace(" 09:30:00", "T11:30:00+02:00").replace(" 10:30:00", "T10:30:00Z")
    )
    assert "source_timezone" in try_build(copy_template(tmp_path), source, EXTRACT)
    assert (
        fetch_staged_rows(build_from_template(tmp_path, source, EXTRACT, source_timezone="UTC")) == clean_rows
    )


def test_system_time_zone_does_not_change_measurement_times(source, tmp_path):
    zoned = "timezone('America/New_York', measurement_datetime) as measurement_datetime"
    convert_to_parquet(source, f"* replace ({zoned})")
    project = build_in_time_zone(
        "Asia/Tokyo", tmp_path, source, "+wardcast_stg_omop__measurement", source_timezone="America/New_York"
    )
    query = "select distinct occurred_at, recorded_at from main_staging.wardcast_stg_omop__measurement where value > 0"
    assert project.fetch_rows(query) == [(to_timestamp(1 + 5), to_timestamp(2 + 5))]


def test_ambiguous_dates_require_date_format(source, clean_rows, tmp_path):
    rewrite_files(source, lambda text: text.replace("2020-03-04", "04/03/2020"), "measurement")
    error = try_build(copy_template(tmp_path), source, STAGED)
    assert "measurement.csv, column measurement_datetime: 6 row(s)" in error
    assert "date_format" in error
    assert (
        fetch_staged_rows(build_from_template(tmp_path, source, STAGED, date_format="%d/%m/%Y")) == clean_rows
    )


def test_late_quotes_and_decimals_and_vocabulary_file_load_completely(source, tmp_path):
    with open(source / "measurement.csv", "a") as file:
        file.writelines(f"{row},-5,3027018,{to_timestamp(1)},,80,8483,\n" for row in range(100, 100_100))
        file.write(f'7,-5,3027018,{to_timestamp(1)},,80.5,8483,"per minute, counted"\n')
    (source / "CONCEPT.csv").write_text(
        'concept_id\tconcept_name\tvalid_start_date\n1\tNeedle 2" long\t19700101\n2\t"Odd\t19700101\n3\tLast\t19700101\n'
    )
    project = build_from_template(
        tmp_path, source, "+wardcast_stg_omop__measurement +wardcast_stg_omop__concept"
    )
    query = "select count(*), max(value), max(unit_text) from main_staging.wardcast_stg_omop__measurement"
    assert project.fetch_rows(query) == [(100_007, 80.5, "per minute, counted")]
    names = project.fetch_rows("select name from main_staging.wardcast_stg_omop__concept order by concept_id")
    assert names == [('Needle 2" long',), ('"Odd',), ("Last",)]


class CustomProfileProject(Project):
    """Reads profiles.yml from the parent of `directory`."""

    def get_environment(self):
        return super().get_environment() | {"DBT_PROFILES_DIR": str(self.directory.parent)}


def test_duckdb_source_is_read_without_modification(source, clean_rows, tmp_path):
    database = tmp_path / "cdm.duckdb"
    with duckdb.connect(database) as connection:
        connection.execute('create schema "My CDM"')
        for file in source.iterdir():
            connection.read_csv(str(file).replace("[", "[[]")).create(f'"My CDM".{file.stem.upper()}')
    digest = hashlib.sha256(database.read_bytes()).digest()
    attach = f"attach '{database}' as {{}} (read_only)"
    project = build_from_template(tmp_path, database, EXTRACT, omop_schema="My CDM")
    assert fetch_staged_rows(project, attach.format("wardcast_source")) == clean_rows
    assert hashlib.sha256(database.read_bytes()).digest() == digest

    (tmp_path / "profiles.yml").write_text(
        f"wardcast: {{target: t, outputs: {{t: {{type: duckdb, path: '{tmp_path}/attached/wardcast.duckdb',"
        f" attach: [{{path: '{database}', alias: site, read_only: true}}]}}}}}}"
    )
    attached_project = CustomProfileProject(tmp_path / "attached")
    assert try_build(attached_project, None, EXTRACT, omop_schema="site.My CDM") == ""
    assert fetch_staged_rows(attached_project, attach.format("site")) == clean_rows


def truncate_gzip(source):
    compressed = gzip.compress((source / "measurement.csv").read_bytes())
    (source / "measurement.csv").unlink()
    (source / "measurement.csv.gz").write_bytes(compressed[:-20])


def truncate_parquet(source):
    convert_to_parquet(source)
    (source / "measurement.parquet").write_bytes((source / "measurement.parquet").read_bytes()[:-20])


@pytest.mark.parametrize(
    ("corrupt_source", "expected_messages"),
    [
        (shutil.rmtree, ["omop_path", "does not exist"]),
        (lambda source: (source / "person.csv").unlink(), ["has no person table"]),
        (
            lambda source: rewrite_files(source, lambda text: text.replace("value_as_number", "value")),
            ["measurement.csv has no column value_as_number"],
        ),
        (
            lambda source: rewrite_files(source, lambda text: text[:-20], "measurement"),
            ["measurement.csv", "cut off"],
        ),
        (
            lambda source: rewrite_files(
                source, lambda text: text.replace("mg/dL", '"a', 1).replace("mg/dL", '5"', 1)
            ),
            ["measurement.csv, column unit_source_value", "runs on over later rows"],
        ),
        (truncate_gzip, ["measurement.csv.gz"]),
        (truncate_parquet, ["measurement.parquet"]),
        (
            lambda source: shutil.copy(source / "measurement.csv", source / "measurement_2.csv"),
            ["measurement_2.csv looks like a partition of table measurement"],
        ),
        (
            lambda source: rewrite_files(
                source, lambda text: text.replace(str(EXTREME_IDS[0]), "9.2233E+18"), "person"
            ),
            ["person.csv, column person_id: 1 row(s)"],
        ),
    ],
)
def test_invalid_source_raises_error_with_cause_and_builds_no_episodes(
    corrupt_source, expected_messages, source, tmp_path
):
    corrupt_source(source)
    project = copy_template(tmp_path)
    error = try_build(project, source, "+wardcast_episodes")
    assert all(message in error for message in expected_messages), error
    assert "episodes" not in project.list_tables("main")


@pytest.mark.parametrize(
    ("line", "is_error"),
    [
        (f"7,-5,3027018,{MARKER},,80,8483,\n8,-5,3027018,{to_timestamp(1)},,{MARKER},8483,\n", False),
        (f"7,-5,3027018,{to_timestamp(1)},,80,8483,,{MARKER},more\n", True),
        (f'7,-5,3027018,{to_timestamp(1)},,80,8483,"{MARKER}\n', True),
        (f"7,-5,3027018,{to_timestamp(1)},,80,8483,{MARKER}\r\n", False),
    ],
)
def test_invalid_row_value_is_in_no_error_log_or_artifact(line, is_error, source, tmp_path):
    with open(source / "measurement.csv", "a", newline="") as file:
        file.write(line)
    project = copy_template(tmp_path / "project", log_level="debug")
    error = try_build(project, source, EXTRACT)
    assert MARKER not in error
    assert bool(error) == is_error, error
    output_files = [
        file
        for directory in ["logs", "target"]
        for file in (project.directory / directory).rglob("*")
        if file.is_file()
    ]
    # The log has the SQL that read the file, so it would also have any value that DuckDB quoted in an error.
    log = (project.directory / "logs/dbt.log").read_text()
    assert "[debug]" in log and "measurement.csv" in log
    assert [file for file in output_files if MARKER.encode() in file.read_bytes()] == []
