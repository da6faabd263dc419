"""Renders docs/figures.md from figures.md.jinja and the measurements in benchmarks/results."""

import textwrap
from pathlib import Path

from jinja2 import Environment, StrictUndefined
from measurements import RESULTS_DIRECTORY, Measurement, read_measurement
from projects import ROOT

TEMPLATE_PATH = ROOT / "benchmarks/figures.md.jinja"
PAGE_PATH = ROOT / "docs/figures.md"
LINE_WIDTH = 120


def format_measurement(measurement: Measurement) -> str:
    provenance = f"Machine: {measurement.machine}. Commit: {measurement.commit}."
    if measurement.command == "not recorded":
        provenance, command_blocks = f"{provenance} Command: not recorded.", []
    else:
        command_blocks = [f"```sh\n{measurement.command}\n```"]
    paragraphs = [
        textwrap.fill(text, LINE_WIDTH, break_long_words=False, break_on_hyphens=False)
        for text in (" ".join(measurement.table.notes), provenance)
        if text
    ]
    return "\n\n".join([measurement.table.format_markdown(), *paragraphs, *command_blocks])


def render_page(results_directory: Path = RESULTS_DIRECTORY) -> str:
    """Raise an error unless the template shows exactly the measurements in `results_directory`."""
    unused_paths = set(results_directory.glob("*.json"))

    def show_measurement(name: str) -> str:
        path = results_directory / f"{name}.json"
        unused_paths.discard(path)
        return format_measurement(read_measurement(path))

    environment = Environment(undefined=StrictUndefined, keep_trailing_newline=True)
    template = environment.from_string(TEMPLATE_PATH.read_text(encoding="utf-8"))
    page = template.render(show_measurement=show_measurement)
    if unused_paths:
        names = ", ".join(sorted(path.name for path in unused_paths))
        raise ValueError(f"{TEMPLATE_PATH.name} does not show {names}. Add a show_measurement call for each.")
    return page


if __name__ == "__main__":
    PAGE_PATH.write_text(render_page(), encoding="utf-8")
