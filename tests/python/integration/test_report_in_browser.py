"""The report and dbt's docs site, in headless Chromium."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from harness import Project

CHROMIUM_FLAGS = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync"


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert program, "these tests need Chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=CHROMIUM_FLAGS.split())


@pytest.fixture
def report_url(demo):
    return (demo.directory / "reports" / "mortality_48h.html").as_uri()


@pytest.fixture
def docs_url(demo, tmp_path):
    project = Project(tmp_path)
    shutil.copy(demo.database, tmp_path)
    project.run_dbt("docs", "generate")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    command = [Path(sys.executable).with_name("dbt"), "docs", "serve", "--no-browser", "--port", str(port)]
    output = tmp_path / "serve.txt"
    with output.open("w") as log:
        environment = os.environ | project.get_environment() | {"PYTHONUNBUFFERED": "1"}
        server = subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=log, stderr=log)
    try:
        while True:
            assert server.poll() is None, output.read_text()
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}/"
    finally:
        server.terminate()
        server.wait()


@pytest.mark.parametrize("width", [1280, 390])
def test_report_renders_every_section_offline(browser, report_url, width):
    page = browser.new_page(viewport={"width": width, "height": 900}, offline=True)
    requests, console_messages = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: console_messages.append(message.text))
    page.goto(report_url)
    assert (requests, console_messages) == ([report_url], [])
    expect(page.locator("h1")).to_have_text("Predicting death in hospital")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator("section").count() == 14
    link_has_target = page.eval_on_selector_all(
        "a", "links => links.map(link => !!document.querySelector(link.hash))"
    )
    assert all(link_has_target)
    lengths = page.eval_on_selector_all("path.line.main", "lines => lines.map(line => line.getTotalLength())")
    assert len(lengths) == 7 and min(lengths) > 50
    for style in ("main", "comparator", "threshold"):
        assert page.locator(f"#decisions path.line.{style}").count() == 1


def test_report_fits_a4_width_in_print(browser, report_url):
    # The width of A4 inside the margins, in CSS pixels.
    page = browser.new_page(viewport={"width": 688, "height": 1000})
    page.goto(report_url)
    page.emulate_media(media="print")
    expect(page.locator("nav")).to_be_hidden()
    assert page.evaluate("document.documentElement.scrollWidth") <= 688
    assert 6 <= len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) <= 14


def test_dbt_docs_serve_shows_models_and_exposure(browser, docs_url):
    page = browser.new_page()
    page.route(lambda url: not url.startswith(docs_url), lambda route: route.abort())
    page.goto(docs_url)
    expect(page.locator(".app-content")).to_contain_text("OMOP", timeout=60_000)
    page.goto(docs_url + "#!/model/model.wardcast.wardcast_metrics")
    expect(page.locator(".app-content")).to_contain_text(
        "one row per study, model, split and metric", timeout=30_000
    )
    expect(page.locator(".app-content")).to_contain_text("ci_low")
    page.goto(docs_url + "#!/exposure/exposure.wardcast.wardcast_study_reports")
    expect(page.locator(".app-content")).to_contain_text(
        "One self-contained HTML file per study", timeout=30_000
    )
