"""The tests of the HTML report share one browser tab and a few pages."""

import itertools
import shutil

import pytest

from reports_support import CASES, Reports, ready
from support import make_corpus, require, require_module

_VISITS = itertools.count()


@pytest.fixture(scope="session")
def reports(tmp_path_factory):
    return Reports(make_corpus(tmp_path_factory.mktemp("reports"), CASES, "t"))


@pytest.fixture(scope="module")
def tab():
    require_module("playwright", 'pip install ".[dev]"')
    from playwright.sync_api import sync_playwright

    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    require(program, "a browser: install Debian's chromium")
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=program, args=quiet).new_page()


@pytest.fixture
def show(tab, reports):
    """Opens a page of `Reports` afresh. It must load nothing and raise nothing."""
    trouble = []

    def note(event):
        trouble.append(event)

    def watch(request):
        if not request.is_navigation_request():
            trouble.append(request.url)

    def show(name, fragment="", width=1280, scheme="light"):
        tab.set_viewport_size({"width": width, "height": 800})
        tab.emulate_media(color_scheme=scheme)
        tab.goto(f"{reports.path(name).as_uri()}?{next(_VISITS)}{fragment}")
        return ready(tab)

    listeners = [("pageerror", note), ("dialog", note), ("request", watch)]
    for listener in listeners:
        tab.on(*listener)
    yield show
    for listener in listeners:
        tab.remove_listener(*listener)
    assert trouble == []
