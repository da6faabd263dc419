"""Reads the HTML reports that a build wrote."""

import re
from html import unescape
from pathlib import Path

import numpy as np


def read_report(project, study):
    return Path(project.fetch_value("select path from reports where study = ?", study)).read_text(
        encoding="utf-8"
    )


def get_section_text(html, name):
    [section_html] = re.findall(f'<section id="{name}">(.*?)</section>', html, re.DOTALL)
    return " ".join(unescape(re.sub("<[^>]+>", " ", section_html)).split())


def get_chart_line(html, title, css_class):
    """Return the x and y of a chart's line, as fractions of its axes."""
    [chart] = re.findall(f'aria-label="{title}">(.*?)</figure>', html, re.DOTALL)
    width, height = map(float, re.search(r'<svg width="(\d+)" height="(\d+)"', chart).groups())
    [path] = re.findall(f'<path class="line {css_class}" d="(.*?)"', chart)
    x, y = np.array(re.findall(r"[ML](\S+) ([^L]+)", path), dtype=float).T
    return x / width, 1 - y / height
