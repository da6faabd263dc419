"""Discovery and dialect detection, without dbt. Rows are read with the SQL that the manifest returns."""

import gzip
import itertools
import json
import sqlite3
import subprocess
import sys
import tarfile
import zipfile
from contextlib import closing
from datetime import datetime

import duckdb
import pytest

from wardcast.exceptions import ValidationError
from wardcast.sources.manifest import build_manifest
from wardcast.sources.settings_files import validate_unique_keys

PATIENT_DATA_SENTINEL = "Zebulon4471"
PERSON_ID = ["person_id", "id!", ["person_id"]]
TABLES = {
    "person": {"is_required": True, "columns": [PERSON_ID, ["born_on", "date", ["birth_datetime"]]]},
    "death": {"columns": [PERSON_ID, ["died", "timestamp!", ["death_datetime", "death_date"]]]},
    "observation": {
        "columns": [
            ["row_id", "id!", ["observation_id"]],
            PERSON_ID,
            ["occurred", "timestamp", ["observation_datetime", "observation_date"]],
            ["value", "number", ["value_as_number"]],
            ["unit", "text", ["unit_source_value"]],
        ]
    },
    **{
        table: {"columns": [["row_id", "id!", [f"{table}_id"]], PERSON_ID]}
        for table in ["condition_occurrence", "drug_exposure", "visit_detail"]
    },
    **{
        table: {"columns": [["row_id", "id!", [f"{table}_id"]]]}
        for table in ["concept", "cohort", "care_site"]
    },
}
HEADER = "observation_id,person_id,unit_source_value"
CSV_LINES = [HEADER, "1,7,µmol/L", '2,7,"a, ""b"""', "3,8,"]
EXPECTED_ROWS = [("1", "7", "µmol/L"), ("2", "7", 'a, "b"'), ("3", "8", None)]
CSV_TEXT = "\n".join(CSV_LINES) + "\n"


@pytest.fixture(scope="module")
def connection():
    with duckdb.connect() as connection:
        yield connection


class Export:
    """A directory with a `person` table, and its manifest."""

    def __init__(self, directory, connection):
        self.directory, self.connection = directory, connection
        self.write_file("person.csv", "person_id\n7\n")

    def write_file(self, name, content):
        path = self.directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def get_manifest(self, **overrides):
        request = {
            "omop_path": str(self.directory),
            "is_database": False,
            "omop_tables": TABLES,
            "supplied_files": {},
            "encoding": "utf-8",
            "date_format": None,
            "project_directory": str(self.directory.parent),
            "setting_names": [],
        }
        relation = build_manifest(self.connection, json.dumps(request | overrides))
        manifest = [dict(zip(relation.columns, row, strict=True)) for row in relation.fetchall()]
        assert PATIENT_DATA_SENTINEL.lower() not in str(manifest).lower()
        return manifest

    def get_error(self, **overrides):
        return " ".join(entry["error"] for entry in self.get_manifest(**overrides) if entry["error"])

    def get_entries(self, table, **overrides):
        manifest = self.get_manifest(**overrides)
        assert [entry["error"] for entry in manifest if entry["error"]] == []
        return [entry for entry in manifest if entry["source_table"] == table]

    def read_rows(self, table="observation", **overrides):
        [entry] = self.get_entries(table, **overrides)
        return self.connection.execute(f"select columns('^c') from {entry['scan_sql']}").fetchall()

    def parse_dates(self, table="death", name="death_datetime", **overrides):
        [entry] = self.get_entries(table, **overrides)
        [column] = [column for column in entry["columns"] if column["name"] == name]
        formats = column["date_formats"]
        parse_sql = f"try_strptime({column['sql_name']}, {formats})" if formats else "null"
        return [
            value
            for (value,) in self.connection.execute(f"select {parse_sql} from {entry['scan_sql']}").fetchall()
        ]

    def write_deaths(self, *values, name="death.csv"):
        self.write_file(name, "person_id,death_datetime\n" + "".join(f'7,"{value}"\n' for value in values))


@pytest.fixture
def export(tmp_path, connection):
    return Export(tmp_path / "o'mop [1]", connection)


@pytest.mark.parametrize("line_ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "preamble",
    [
        "",
        "\ufeff",
        "\n\n",
        "\ufeff\n \n",
        "sep=,\n",
        f"Export for {PATIENT_DATA_SENTINEL}; wards 1|2\n\n",
        f"{PATIENT_DATA_SENTINEL},,\n,,\nRows,3,\n",
        f'"{PATIENT_DATA_SENTINEL}\nsecond line",,\n',
        f'{PATIENT_DATA_SENTINEL} 5" screen\n',
        '\ufeff"Export, final"\n',
        '"Unterminated title\n',
        "# keyed by,person_id\n",
    ],
)
def test_skips_the_lines_above_the_header(preamble, line_ending, export):
    export.write_file("observation.csv", (preamble + CSV_TEXT).replace("\n", line_ending))
    assert export.read_rows() == EXPECTED_ROWS


@pytest.mark.parametrize("delimiter", [",", ";", "\t", "|"])
def test_detects_the_delimiter_below_a_title_that_has_the_others(delimiter, export):
    header = delimiter.join(['"Observation_ID"', " PERSON_ID ", '"a, b; c"'])
    export.write_file("OBSERVATION.TXT", f"a,b;c\td|e\n{header}\n" + delimiter.join("17x"))
    assert export.read_rows() == [("1", "7", "x")]


@pytest.mark.parametrize(
    ("header", "sql_name"), [("Observation ID,Person ID", "c1"), ("person_id,Person ID", "c0")]
)
def test_normalizes_column_names_with_spaces(header, sql_name, export):
    export.write_file("observation.csv", f"{header}\n1,7\n")
    [entry] = export.get_entries("observation")
    assert [column["sql_name"] for column in entry["columns"] if column["name"] == "person_id"] == [sql_name]


def test_reads_every_mix_of_line_endings(export):
    for endings in itertools.product(["\n", "\r\n", "\r"], repeat=3):
        lines = zip(["Title", " ", *CSV_LINES], itertools.cycle(endings))
        export.write_file("observation.csv", "".join(itertools.chain.from_iterable(lines)))
        assert export.read_rows() == EXPECTED_ROWS, endings


def test_text_copy_is_dropped_once_line_endings_are_uniform(tmp_path):
    with duckdb.connect(tmp_path / "wardcast.duckdb") as connection:
        export = Export(tmp_path / "omop", connection)
        export.write_file("person.csv", "person_id\r\n7\n".encode("utf-16"))
        assert export.read_rows("person", encoding="utf-16") == [("7",)]
        assert list(tmp_path.glob("*.tmp")) == []
        export.write_file("person.csv", "person_id\n8\n")
        assert export.read_rows("person") == [("8",)]
        assert connection.execute("from duckdb_tables() where not temporary").fetchall() == []


def test_reads_a_quoted_line_feed_in_a_crlf_file(export):
    export.write_file("observation.csv", f'{HEADER}\r\n1,7,"a\nb"\r\n2,7,c,\r\n\r\n')
    assert export.read_rows() == [("1", "7", "a\nb"), ("2", "7", "c")]


@pytest.mark.parametrize(
    "line",
    [
        f"4,8,x,{PATIENT_DATA_SENTINEL}",
        f"4,{PATIENT_DATA_SENTINEL}",
        f'4,8,"{PATIENT_DATA_SENTINEL}',
        f'4,8, "{PATIENT_DATA_SENTINEL}',
        f'4,8,"a"{PATIENT_DATA_SENTINEL}',
    ],
)
def test_reports_a_malformed_line_in_a_file_with_mixed_line_endings(line, export):
    export.write_file("observation.csv", f"Title\n{CSV_TEXT}{line}\r\n")
    assert "observation.csv has 1 malformed line(s), first at line 6" in export.get_error()


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("", "is empty"),
        (f"1,7,{PATIENT_DATA_SENTINEL}\n", "has no header with the columns observation_id, person_id"),
        (f"1,7,{PATIENT_DATA_SENTINEL}\n{CSV_TEXT}", "has data above its header, which is line 2"),
    ],
)
def test_rejects_a_missing_or_misplaced_header(content, expected, export):
    export.write_file("observation.csv", content)
    assert f"observation.csv {expected}" in export.get_error()


def test_manifest_omits_the_values_of_a_data_row_detected_as_a_header(export):
    export.write_file("observation.csv", f"1,person_id,{PATIENT_DATA_SENTINEL}\n")
    [entry] = export.get_entries("observation")
    assert [column["name"] for column in entry["columns"]] == ["person_id"]


@pytest.mark.parametrize(
    ("codec", "encoding"), [("latin-1", "latin-1"), ("utf-16", "utf-16"), ("utf-16-le", "utf-16")]
)
def test_non_utf_8_file_requires_source_encoding(codec, encoding, export):
    export.write_file("observation.csv.gz", gzip.compress(f"Title\n{CSV_TEXT}".encode(codec)))
    assert all(substring in export.get_error() for substring in ["observation.csv.gz", "source_encoding"])
    export.write_file("person.csv", "person_id\n7\n".encode(codec))
    assert export.read_rows(encoding=encoding) == EXPECTED_ROWS


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        (("person_id\n" + "7\n" * 600_000 + "µ\n").encode("latin-1"), "utf-8"),
        ("person_id,name\n7,“a”\n".encode("cp1252"), "latin-1"),
        ("\ufeffperson_id\n7\n".encode("utf-16-be"), "utf-16"),
        (b"person_id\n7\n", "utf-16"),
        (b"person_id\n7\n", "shift_jis"),
    ],
    ids=["late_byte", "windows_quotes", "big_endian", "not_utf_16", "needs_an_extension"],
)
def test_rejects_an_unsupported_or_mismatched_encoding(content, encoding, export):
    export.write_file("person.csv", content)
    assert "source_encoding" in export.get_error(encoding=encoding)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("observation.csv.gz", gzip.compress(CSV_TEXT.encode(), mtime=0)[:-20]),
        ("observation.csv.gz", CSV_TEXT.encode()),
        ("observation.parquet", f"PAR1{PATIENT_DATA_SENTINEL}".encode()),
    ],
    ids=["truncated_gzip", "not_gzip", "truncated_parquet"],
)
def test_rejects_a_corrupt_file(name, content, export):
    export.write_file(name, content)
    assert f"{name} is truncated" in export.get_error()


def test_partitions_are_grouped_by_layout_and_share_a_decimal_mark(export):
    header = "observation_id;person_id;value_as_number\n"
    export.write_file("Observation/a.csv", f"{header}1;7;1.250\n")
    export.write_file("Observation/year=2020/b.csv", f"{header}2;7;3\n")
    export.write_file("Observation/c.csv", f"sep=;\n{header}3;7;1,5\n")
    export.write_file("Observation/d.csv", f"{header}4;7;1.5\n".replace(";", ","))
    export.write_file("Observation/_SUCCESS", "")
    entries = export.get_entries("observation")
    layouts = [
        (len(entry["files"]), entry["skip_rows"], entry["columns"][2]["decimal_mark"]) for entry in entries
    ]
    assert layouts == [(2, 0, ","), (1, 1, ","), (1, 0, ".")]


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("14/03/2021", "2021-03-14"),
        ("3/14/2021 9:05", "2021-03-14 09:05"),
        ("03-14-2021 9:05:07 PM", "2021-03-14 21:05:07"),
        ("3/14/2021, 12:05 AM", "2021-03-14 00:05"),
        ("14.03.2021 21:05:07,25", "2021-03-14 21:05:07.25"),
        ("04MAR2021", "2021-03-04"),
        ("04MAR2021:21:05:07", "2021-03-04 21:05:07"),
        ("04mar21:21:05:07.120", "2021-03-04 21:05:07.12"),
        ("04-MAR-21", "2021-03-04"),
        ("04-MAR-2021 09.05.07.000000 PM", "2021-03-04 21:05:07"),
        ("04-Mar-21 12:05:07 am", "2021-03-04 00:05:07"),
        ("4 March 2021 21:05", "2021-03-04 21:05"),
        ("March 4, 2021", "2021-03-04"),
        ("Mar  4 2021  9:05PM", "2021-03-04 21:05"),
        ("2021.03.04 21:05", "2021-03-04 21:05"),
        ("2021/03/04 9:05 PM", "2021-03-04 21:05"),
        ("2021-Mar-04", "2021-03-04"),
        ("20210304T210507", "2021-03-04 21:05:07"),
    ],
)
def test_infers_an_unambiguous_date_format(value, expected, export):
    export.write_deaths(value, PATIENT_DATA_SENTINEL)
    assert export.parse_dates() == [datetime.fromisoformat(expected), None]


@pytest.mark.parametrize(
    "values",
    [
        ["03/04/2020", "05/06/2020"],
        ["14/03/2020", "03/14/2020"],
        ["03/04/2020", "99/01/2020"],
        ["14/03/20", "25/03/21"],
        ["200304101500", "201112101500"],
        ["04-MAR-21", "31-DEC-99"],
        ["04-MAR-21", "01-JAN-00"],
    ],
)
def test_infers_no_format_for_an_ambiguous_order_or_century(values, export):
    export.write_deaths(*values)
    assert export.parse_dates() == [None, None]


def test_infers_the_date_order_from_another_partition(export):
    export.write_deaths(*["03/04/2020"] * 50_000, name="death/a.csv")
    export.write_deaths("13/04/2020 08:00", name="death/b.csv")
    assert export.parse_dates()[0] == datetime(2020, 4, 3)


@pytest.mark.parametrize(
    ("birth_date", "observation_date", "expected"),
    [
        ("03/04/1950", "04/13/2020", datetime(2020, 3, 4)),
        ("13/04/1950", "13/04/2020", datetime(2020, 4, 3)),
        ("13/04/1950", "04/13/2020", None),
        ("1950-04-13", "13.04.2020", None),
    ],
)
def test_ambiguous_table_uses_the_date_order_of_other_tables_if_consistent(
    birth_date, observation_date, expected, export
):
    export.write_deaths("03/04/2020")
    export.write_file("person.csv", f"person_id,birth_datetime\n7,{birth_date}\n")
    export.write_file(
        "observation.csv", f"observation_id,person_id,observation_date\n1,7,{observation_date}\n"
    )
    assert export.parse_dates() == [expected]


def test_infers_the_date_order_per_column(export):
    export.write_file("death.csv", "person_id,death_date,death_datetime\n7,13/04/2020,04/13/2020\n")
    assert export.parse_dates() == export.parse_dates(name="death_date") == [datetime(2020, 4, 13)]


@pytest.mark.parametrize(
    ("date_format", "value", "expected"),
    [
        ("%d/%m/%Y", "03/04/2020 9.05 PM", datetime(2020, 4, 3, 21, 5)),
        ("%d/%m/%Y", "04/13/2020", None),
        ("%y/%m/%d", "20/04/03", datetime(2020, 4, 3)),
        ("%d-%b-%y", "03-APR-98 09.05.00 PM", datetime(1998, 4, 3, 21, 5)),
    ],
)
def test_date_format_overrides_the_inferred_order(date_format, value, expected, export):
    export.write_deaths(value)
    assert export.parse_dates(date_format=date_format) == [expected]


def test_infers_formats_for_text_in_parquet(export, connection):
    row = connection.sql("select '7' as person_id, '04MAR2021' as \"DEATH_DATETIME\"")
    row.to_parquet(str(export.directory / "death.parquet"))
    assert export.parse_dates() == [datetime(2021, 3, 4)]


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("deaths.csv", "death"),
        ("omop_death.csv", "death"),
        ("CDM.DEATH.csv.gz", "death"),
        ("north-deaths_2021_v2.xlsx", "death"),
        ("DeathTable.sas7bdat", "death"),
        ("death (1).csv", "death"),
        ("deaths/part-0.csv", "death"),
        ("condition.csv", "condition_occurrence"),
        ("Drugs.parquet", "drug_exposure"),
        ("VisitDetail.csv", "visit_detail"),
        ("omop_care_sites.csv", "care_site"),
    ],
)
def test_rejects_a_misnamed_table(name, table, export):
    export.write_file(name, f"{PATIENT_DATA_SENTINEL}\n")
    assert all(
        substring in export.get_error()
        for substring in [name.split("/")[0], f"table {table}", f"{table}.csv"]
    )


def test_rejects_a_file_that_has_the_columns_of_an_absent_table(export):
    export.write_file("mortality.csv", f"person_id,death_date\n7,{PATIENT_DATA_SENTINEL}\n")
    assert "mortality.csv looks like table death by its columns" in export.get_error()
    export.write_deaths("2020-03-04")
    assert export.get_error() == ""


def test_accepts_unread_tables_and_unrelated_files(export):
    for name in [
        *["condition_era.csv", "cohort_definition.csv", "OBSERVATION_PERIOD.csv", "drug_strength.csv"],
        *["concept_relationship.csv", "concept_class.csv", "omop_drug_era.csv", "source_to_concept_map.csv"],
        *["2b_concept.csv", "cohort_summary.csv", "death_notes.txt", "time_to_death.png", "._deaths.csv"],
    ]:
        export.write_file(name, "person_id,concept_id\n")
    export.write_file("note.csv", "note_id,person_id,visit_detail_id\n")
    export.write_file("other.parquet", b"\xff")
    scores = export.write_file("risk_of_death.csv", "person_id,death_date\n")
    assert export.get_error(supplied_files={str(scores): {"columns": [PERSON_ID]}}) == ""


def test_a_table_with_a_visit_detail_id_is_not_a_misnamed_visit_detail(export):
    export.write_file("observation.csv", "observation_id,person_id,visit_detail_id\n")
    assert export.get_error() == ""


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("person_2.csv", "person_2.csv looks like a partition of table person"),
        ("person/a.csv", "person and person.csv both contain table person"),
        ("death/notes.docx", "notes.docx is in a table's directory"),
        ("clinical/death.csv", 'has no death table, but "{}/clinical" does'),
    ],
)
def test_rejects_table_files_that_would_not_be_read(name, expected, export):
    export.write_file(name, "person_id\n")
    assert expected.format(export.directory) in export.get_error()


def test_error_names_the_subdirectory_that_has_the_tables(export):
    error = export.get_error(omop_path=str(export.directory.parent))
    assert f'has no person table, but "{export.directory}" does. Set omop_path' in error


def test_error_names_the_file_type_of_an_invalid_omop_path(export, tmp_path):
    with zipfile.ZipFile(tmp_path / "cdm.zip", "w") as archive:
        archive.write(export.directory / "person.csv")
    with tarfile.open(tmp_path / "cdm.tar.gz", "w:gz") as archive:
        archive.add(export.directory)
    with closing(sqlite3.connect(tmp_path / "cdm.db")) as database:
        database.execute("create table person (person_id)")
    duckdb.connect(tmp_path / "cdm.data").close()
    (tmp_path / "empty").mkdir()
    for name, is_database, expected in [
        ("cdm.zip", False, "is a zip archive. Extract it"),
        ("cdm.tar.gz", False, "is a tar archive. Extract it"),
        ("cdm.db", True, "is a SQLite database. Export its tables"),
        ("cdm.data", False, "is a DuckDB file. Set omop_schema"),
        (export.directory / "person.csv", False, "is a file, but not a DuckDB database"),
        (export.directory, True, "is a directory, but omop_schema"),
        ("empty", False, "is an empty directory"),
        ("absent", False, "does not exist"),
    ]:
        error = export.get_error(omop_path=str(tmp_path / name), is_database=is_database)
        assert f'omop_path "{tmp_path / name}" {expected}' in error


def test_error_in_a_supplied_file_has_its_path_as_source_table(export):
    manifest = export.get_manifest(supplied_files={"absent.csv": {"columns": [PERSON_ID]}})
    errors = [(entry["source_table"], entry["error"]) for entry in manifest if entry["error"]]
    assert errors == [("absent.csv", 'file "absent.csv" does not exist.')]


@pytest.mark.parametrize(
    ("origin", "text", "expected"),
    [
        (
            "--vars",
            "omop_path: a\nstudies: {}\nomop_path: b",
            "omop_path is given twice in --vars, at lines 1 and 3",
        ),
        ("--vars", '{"studies": {"s": {"seed": 1, "seed": 2}}}', "studies.s.seed is given twice"),
        ("vars.yml", "vars:\n  studies:\n    s: {}\n    s: {}", "vars.studies.s is given twice in vars.yml"),
        ("vars.yml", "vars: {omop_path: a}\nvars: {studies: {}}", "vars is given twice"),
        ("dbt_project.yml", "vars: {wardcast: {omop_path: a, omop_path: b}}", "omop_path is given twice"),
    ],
)
def test_rejects_a_duplicate_key(origin, text, expected, tmp_path):
    (tmp_path / origin).write_text(text)
    for arguments in [["--vars", text], [f"--vars={text}"]] if origin == "--vars" else [[]]:
        with pytest.raises(ValidationError, match=expected):
            validate_unique_keys(tmp_path, ["dbt", "build", *arguments], ["omop_path", "studies"])


def test_accepts_merge_keys_and_duplicates_outside_the_settings(export, tmp_path):
    (tmp_path / "dbt_project.yml").write_text(
        "models: {a: 1, a: 2}\nvars: {user_var: {a: 1, a: 2}, studies: {a: &a {seed: 1}, b: {<<: *a, seed: 2}}}"
    )
    assert export.get_error(setting_names=["studies"]) == ""


def test_imports_no_numerical_library():
    program = "import sys, wardcast.sources.manifest; print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stdout
    assert {"duckdb"} == {"duckdb", "numpy", "pandas", "pyarrow", "sklearn"} & set(modules.split())
