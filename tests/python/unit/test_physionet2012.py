"""`wardcast import physionet2012`, on synthetic records from a directory or a local HTTP server."""

import io
import tarfile
import threading
from datetime import timedelta
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import duckdb
import pytest

from wardcast.cli import main

OUTCOMES_HEADER = "RecordID,SAPS-I,SOFA,Length_of_stay,Survival,In-hospital_death\n"


ENDS_AT_SURVIVAL = "written with its end from Survival, which is less than Length_of_stay"


END_COLUMN_PREFIXES = {"visit_occurrence": "visit_end", "visit_detail": "visit_detail_end", "death": "death"}


def build_record(record_id, *lines):
    descriptor_lines = [f"00:00,RecordID,{record_id}", "00:00,Age,54", "00:00,Gender,0", "00:00,ICUType,4"]
    return "\n".join(["Time,Parameter,Value", *descriptor_lines, *lines, ""])


def write_set(directory, set_name, records, outcomes):
    directory.mkdir(exist_ok=True)
    (directory / f"Outcomes-{set_name}.txt").write_text(
        OUTCOMES_HEADER + "".join(f"{line}\n" for line in outcomes)
    )
    with tarfile.open(directory / f"set-{set_name}.tar.gz", "w:gz") as archive:
        for name, text in records.items():
            member = tarfile.TarInfo(f"set-{set_name}/{name}.txt")
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))


@pytest.fixture
def source_directory(tmp_path):
    directory = tmp_path / "it's raw"
    write_set(directory, "a", {1: build_record(1, "00:07,HR,73", "48:00,MechVent,1")}, ["1,6,-1,5,-1,0"])
    write_set(directory, "b", {2: build_record(2, "01:00,pH,735")}, ["2,16,8,2,1,1"])
    write_set(directory, "c", {3: build_record(3, "00:00,Weight,-1")}, ["3,-1,0,9,30,0"])
    return directory


@pytest.fixture
def output_directory(tmp_path):
    return tmp_path / "o'mop" / "tables"


def run_import(output_directory, *arguments):
    main(["import", "physionet2012", str(output_directory), *map(str, arguments)])


def get_import_error(output_directory, *arguments):
    with pytest.raises(SystemExit) as exception_info:
        run_import(output_directory, *arguments)
    assert not list(output_directory.parent.glob("*")), "the failed import did not delete its files"
    return str(exception_info.value)


def read_rows(output_directory, name, columns="*"):
    return duckdb.read_parquet(str(output_directory / f"{name}.parquet")).select(columns).fetchall()


def read_ledger(output_directory):
    counts = duckdb.read_csv(str(output_directory / "import_ledger.csv")).select(
        "disposition, row_count, first_at"
    )
    return {disposition: (count, location) for disposition, count, location in counts.fetchall()}


def test_converts_all_three_sets_to_omop_tables_with_attribution(source_directory, output_directory, capsys):
    run_import(output_directory, "--source", source_directory)
    assert read_rows(
        output_directory,
        "visit_occurrence",
        "person_id, visit_end_datetime - visit_start_datetime, discharged_to_concept_id",
    ) == [(1, timedelta(days=5), 0), (2, timedelta(hours=49), 4216643), (3, timedelta(days=9), 0)]
    assert read_rows(output_directory, "measurement", "measurement_concept_id, value_as_number") == [
        (3027018, 73),
        (3019977, 735),
        (3025315, -1),
    ]
    [(started_at,), *_] = read_rows(output_directory, "visit_detail", "visit_detail_start_datetime")
    assert read_rows(output_directory, "procedure_occurrence", "procedure_datetime") == [
        (started_at + timedelta(hours=48),)
    ]
    assert read_rows(output_directory, "death", "person_id, death_datetime is null") == [
        (2, False),
        (3, True),
    ]
    assert (output_directory / "severity_scores.csv").read_text().split()[1:] == [
        "1000001,6,",
        "1000002,16,8",
        "1000003,,0",
    ]
    assert "Silva I" in capsys.readouterr().out
    assert "Silva I" in (output_directory / "README.txt").read_text()


def test_sets_option_selects_the_imported_sets(source_directory, output_directory):
    run_import(output_directory, "--source", source_directory, "--sets", "A", "c")
    assert read_rows(output_directory, "person", "person_id") == [(1,), (3,)]


def test_extracted_set_with_bom_and_crlf_gives_the_same_tables(source_directory, output_directory, tmp_path):
    run_import(output_directory, "--source", source_directory)
    (source_directory / "set-a.tar.gz").unlink()
    (source_directory / "set-a").mkdir()
    text = build_record(1, '"48:00","MechVent","1"', "", "0:07:00, hr ,73.0")
    (source_directory / "set-a/1.txt").write_text(text, encoding="utf-8-sig", newline="\r\n")
    (source_directory / "set-a/._1.txt").write_bytes(b"\xff")
    run_import(tmp_path / "second_import", "--source", source_directory)
    for table in output_directory.glob("*.parquet"):
        assert read_rows(tmp_path / "second_import", table.stem) == read_rows(output_directory, table.stem)


def test_ledger_counts_rejected_lines_by_reason_with_their_location(tmp_path, output_directory, capsys):
    rejection_reasons = {
        "01:00,,1.9": "unknown parameter",
        "01:00,HR,7,3": "not three fields",
        "01:75,HR,70": "unreadable time",
        "48:01,HR,70": "after the 48 hours",
        "01:00,HR,nan": "unreadable value",
        "01:00,MechVent,0": "not ventilated",
        "00:00,Age,-1": "unknown age",
        "00:00,Gender,-1": "unknown sex",
        "00:00,ICUType,9": "unknown ICU type",
    }
    write_set(
        tmp_path / "raw",
        "c",
        {1: build_record(1, *rejection_reasons, "02:00,HR,80")},
        ["1,6,1,5,-1,0", "2,6,1,5,-1,0"],
    )
    run_import(output_directory, "--source", tmp_path / "raw")
    rejected = {
        reason: entry
        for reason, entry in read_ledger(output_directory).items()
        if reason.startswith("left out")
    }
    assert rejected == {"left out, no record file": (1, "Outcomes-c.txt:3")} | {
        f"left out, {reason}": (1, f"set-c/1.txt:{line}")
        for line, reason in enumerate(rejection_reasons.values(), start=6)
    }
    assert read_rows(output_directory, "measurement", "value_as_number") == [(80,)]
    assert not read_rows(output_directory, "procedure_occurrence")
    assert "left out, unknown parameter" in capsys.readouterr().out


def test_unknown_or_contradictory_outcome_writes_no_death(tmp_path, output_directory):
    outcomes = ["1,6,1,-1,3,1", "2,6,1,5,5,0", "3,6,1,5,-23,0", "4,6,1,1,2,0"]
    write_set(
        tmp_path / "raw", "a", {record_id: build_record(record_id) for record_id in range(1, 6)}, outcomes
    )
    run_import(output_directory, "--source", tmp_path / "raw")
    assert not read_rows(output_directory, "death")
    assert read_rows(output_directory, "visit_occurrence", "discharged_to_concept_id") == [
        (None,),
        (0,),
        (0,),
        (0,),
        (None,),
    ]
    counts = read_ledger(output_directory)
    assert counts["written as an open stay, length unknown"] == (1, "Outcomes-a.txt:2")
    assert counts["written as an open stay, no outcome line"] == (1, "set-a/5.txt")
    assert counts["written without its date of death, which is not after discharge"][0] == 3


@pytest.mark.parametrize(
    ("stay_days", "survival_days", "expected_hours", "expected_disposition"),
    [
        (30, 4, 96, ENDS_AT_SURVIVAL),
        (5, 4, 96, ENDS_AT_SURVIVAL),
        (30, 2, 49, ENDS_AT_SURVIVAL),
        (30, 1, 49, ENDS_AT_SURVIVAL),
        (5, 5, 120, "written"),
        (5, 9, 120, "written"),
        (5, -1, 120, "written"),
        (5, -23, 120, "written"),
    ],
)
def test_a_hospital_death_ends_the_stay_at_survival_and_after_the_last_measurement(
    tmp_path, output_directory, stay_days, survival_days, expected_hours, expected_disposition
):
    write_set(
        tmp_path / "raw", "a", {1: build_record(1, "48:00,HR,70")}, [f"1,6,1,{stay_days},{survival_days},1"]
    )
    run_import(output_directory, "--source", tmp_path / "raw")
    [(started_at,)] = read_rows(output_directory, "visit_occurrence", "visit_start_datetime")
    expected_end = started_at + timedelta(hours=expected_hours)
    for table, prefix in END_COLUMN_PREFIXES.items():
        assert read_rows(output_directory, table, f"{prefix}_date, {prefix}_datetime") == [
            (expected_end.date(), expected_end)
        ]
    assert read_rows(output_directory, "visit_occurrence", "discharged_to_concept_id") == [(4216643,)]
    assert read_rows(output_directory, "measurement", "measurement_datetime")[0][0] < expected_end
    assert read_ledger(output_directory)[expected_disposition] == (1, "Outcomes-a.txt:2")


@pytest.mark.parametrize(
    ("records", "outcomes", "message"),
    [
        (
            {1: build_record(1).replace(",", ";")},
            [],
            "set-a/1.txt does not start with the header Time,Parameter,Value",
        ),
        ({1: ""}, [], "set-a/1.txt does not start with the header"),
        ({1: build_record("x")}, [], "set-a/1.txt has no readable RecordID"),
        ({1: build_record(1, "00:00,Age,80")}, [], "set-a/1.txt has two values"),
        ({1: build_record(2)}, [], "set-a/1.txt and set-b/2.txt have the same RecordID"),
        ({1: build_record(1)}, ["1,6,1,5,-1,2"], "Outcomes-a.txt, line 2, is not six whole numbers"),
        ({1: build_record(1)}, ["1,6,1,5.5,-1,0"], "Outcomes-a.txt, line 2, is not six whole numbers"),
        ({1: build_record(1)}, ["1,6,1,5,-1,0", "1,6,1,5,4,1"], "Outcomes-a.txt, line 3, repeats a RecordID"),
        ({}, [], "contains no record files"),
    ],
)
def test_rejects_an_invalid_record_or_outcome_file(
    source_directory, output_directory, records, outcomes, message
):
    write_set(source_directory, "a", records, outcomes)
    assert message in get_import_error(output_directory, "--source", source_directory)


@pytest.mark.parametrize("name", ["set-b.tar.gz", "Outcomes-b.txt"])
def test_rejects_an_incomplete_set(source_directory, output_directory, name):
    (source_directory / name).unlink()
    assert f"{name} is missing" in get_import_error(output_directory, "--source", source_directory)


@pytest.mark.parametrize(
    "corrupt_bytes",
    [lambda data: data[:-20], lambda data: data[:-8] + bytes(4) + data[-4:], lambda data: b"<html>"],
    ids=["truncated", "wrong_checksum", "html"],
)
def test_rejects_a_corrupt_archive(source_directory, output_directory, corrupt_bytes):
    archive = source_directory / "set-c.tar.gz"
    archive.write_bytes(corrupt_bytes(archive.read_bytes()))
    assert "set-c.tar.gz is corrupt" in get_import_error(output_directory, "--source", source_directory)


def test_rejects_a_nonexistent_source_directory(tmp_path, output_directory):
    assert "is not a directory of challenge files" in get_import_error(
        output_directory, "--source", tmp_path / "absent"
    )


def test_accepts_an_empty_output_directory_and_rejects_a_non_empty_one(source_directory, output_directory):
    output_directory.mkdir(parents=True)
    run_import(output_directory, "--source", source_directory)
    with pytest.raises(SystemExit, match="already exists"):
        run_import(output_directory, "--source", source_directory, "--sets", "a")
    assert len(read_rows(output_directory, "person")) == 3


class TruncatingHandler(SimpleHTTPRequestHandler):
    def copyfile(self, source, outputfile):
        content = source.read()
        outputfile.write(content[: len(OUTCOMES_HEADER)] if self.server.truncates_response else content)


@pytest.fixture
def server(source_directory, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), partial(TruncatingHandler, directory=source_directory)) as server:
        server.truncates_response = False
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}).start()
        yield server
        server.shutdown()


def test_download_imports_all_three_sets_and_deletes_temporary_files(server, output_directory):
    run_import(output_directory, "--url", server.url)
    assert read_rows(output_directory, "person", "person_id") == [(1,), (2,), (3,)]
    assert list(output_directory.parent.iterdir()) == [output_directory]


def test_reports_http_404(server, source_directory, output_directory):
    (source_directory / "set-c.tar.gz").unlink()
    assert "set-c.tar.gz: HTTP Error 404" in get_import_error(output_directory, "--url", server.url)


def test_rejects_a_truncated_download(server, output_directory):
    server.truncates_response = True
    assert "Outcomes-a.txt: IncompleteRead" in get_import_error(output_directory, "--url", server.url)
