"""The HTML report, as a real browser builds it."""

import os
import subprocess
from collections import Counter
from html.parser import HTMLParser

import drm_lights as drm
from drm_lights.core.observing import Bearings, Expectation, write_expectations
from support.signals import ship
from support.tools import require_tool

MARKUP = '"></title><img src=x><script>document.body.remove()</script>'
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --dump-dom"""


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts = Counter(), []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.update([tag, f"{tag}.{dict(attributes).get('class')}"])

    def handle_data(self, data):
        self.texts.append(data)


def test_the_page_plots_the_sectors_and_keeps_names_as_text(run, tmp_path):
    lights, expected, report = (tmp_path / name for name in ("a.json", "b.json", "c.html"))
    drm.write_lights([light.replace(name=MARKUP) for light in ship()], lights)
    write_expectations([Expectation(name=MARKUP, path=Bearings(at=180), each="red")], expected)
    assert run("observe", lights, "--bearings", "--expect", expected, "-o", report)[0] == 1

    command = [require_tool("chromium"), *FLAGS.split(), f"--user-data-dir={tmp_path / 'profile'}"]
    command += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    built = subprocess.run(
        [*command, report.as_uri()], capture_output=True, check=True, timeout=120
    )
    page = Page(built.stdout.decode())
    assert page.tags["script"] == page.tags["img"] == page.tags["link"] == 0
    assert page.tags["svg"] == 3
    assert page.tags["polygon.green"] == 2
    assert page.tags["circle.red"] == 1
    assert MARKUP in page.texts
    assert "0 of 1 expectation passed" in page.texts
