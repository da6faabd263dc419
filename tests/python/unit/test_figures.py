"""docs/figures.md is generated from benchmarks/results, and must stay equal to its rendering."""

import re
import shutil
import sys

import pytest

from harness import ROOT

sys.path.append(str(ROOT / "benchmarks"))
import figures
import measurements


def test_page_equals_the_rendering_of_the_results():
    page = figures.PAGE_PATH.read_text(encoding="utf-8")
    assert page == figures.render_page(), "docs/figures.md is out of date. Run python benchmarks/figures.py."


def test_page_has_every_heading_that_other_pages_link_to():
    headings = re.findall(r"^#+ (.+)$", figures.render_page(), re.MULTILINE)
    anchors = {heading.lower().replace(" ", "-") for heading in headings}
    for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        assert set(re.findall(r"figures\.md#([\w-]+)", path.read_text(encoding="utf-8"))) <= anchors, path


def test_result_that_the_template_omits_is_an_error(tmp_path):
    results_directory = shutil.copytree(measurements.RESULTS_DIRECTORY, tmp_path / "results")
    shutil.copy(results_directory / "scale.json", results_directory / "omitted.json")
    with pytest.raises(ValueError, match=r"does not show omitted\.json"):
        figures.render_page(results_directory)


@pytest.mark.parametrize("notes", [[], ['A "quoted" note.', "A second note."]])
def test_recorded_table_is_read_back_with_its_command(tmp_path, monkeypatch, notes):
    monkeypatch.setattr(measurements, "RESULTS_DIRECTORY", tmp_path)
    monkeypatch.setattr(sys, "argv", ["scale.py", "--study", '{"folds": 3}', "--record"])
    table = measurements.Table(["Stage", "Seconds"], [["Fitting", "7"], ["Evidence", "–"]], notes)
    measurements.report_table(table, "example")
    measurement = measurements.read_measurement(tmp_path / "example.json")
    assert measurement.table == table
    assert measurement.command == """python benchmarks/scale.py --study '{"folds": 3}' --record"""


def test_recorded_command_has_no_absolute_path():
    argv = [str(ROOT / "benchmarks/peers.py"), "--omop", str(ROOT / "data/omop"), "--meds-tab=/opt/meds/bin"]
    expected = "python benchmarks/peers.py --omop data/omop --meds-tab=path/to/bin"
    assert measurements.format_command(argv) == expected


def test_row_must_have_a_value_for_each_column():
    with pytest.raises(ValueError, match="has 1 values, but columns has 2"):
        measurements.Table(["Stage", "Seconds"], [["Fitting"]])
