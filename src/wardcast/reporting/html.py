"""Renders each study's sections into one file."""

import re
from pathlib import Path
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from wardcast.disclosure import INTERNAL, SUPPRESSED
from wardcast.files import write_file
from wardcast.formatting import FILTERS
from wardcast.logging import log_info
from wardcast.metrics.tables import Row
from wardcast.reporting.results import Results
from wardcast.reporting.sections import SECTIONS

TEMPLATES = Environment(
    loader=PackageLoader("wardcast.reporting"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters.update(FILTERS)
TEMPLATES.globals["SUPPRESSED"] = SUPPRESSED
# This markup is in page.html. Autoescaping prevents user-supplied text from containing it.
SYNTHETIC_BANNER = b'<p class="synthetic">'


def get_file_name(study: str) -> str:
    """Percent-encode the characters that file systems reserve, so that each `study` has a distinct file."""
    return re.sub(r'[\x00-\x1f/\\<>:"|?*%]', lambda match: quote(match[0], safe=""), study) + ".html"


def render_report(results: Results) -> str:
    shared_context: Row = {
        "study": results.get_row("studies"),
        "fit": results.get_row("fits"),
        "settings": results.settings,
    }
    shared_context["is_internal"] = results.policy == INTERNAL
    sections = []
    for section in SECTIONS:
        if (context := section.build_context(results)) is not None:
            name = section.__name__.rpartition(".")[2]
            html = TEMPLATES.get_template(f"{name}.html").render(shared_context | context)
            sections.append({"name": name, "title": section.TITLE, "html": html})
    return TEMPLATES.get_template("page.html").render(shared_context, sections=sections)


def write_report(results: Results, directory: Path, mode: int = 0o666) -> str:
    """Write the report in `directory`, and return its path.

    A synthetic report never replaces a report on real data: it is written to a subdirectory instead.
    """
    name = get_file_name(results.study.name)
    path = directory / (name.removesuffix("html") + "internal.html" if results.policy == INTERNAL else name)
    while results.study.is_synthetic and path.exists() and SYNTHETIC_BANNER not in path.read_bytes():
        real_path, path = path, path.parent / "synthetic" / path.name
        log_info(f"{real_path} is not a synthetic report, so it is kept. The demo's report is {path}")
    path.parent.mkdir(parents=True, exist_ok=True)
    write_file(path, render_report(results).encode(), mode)
    return str(path.resolve())
