"""The HTML report, in a real browser."""

import random
import shlex
import shutil

import pytest
from msgspec.structs import replace

import broken
from slicecheck.corpus.selection import Selection
from slicecheck.results.run import AdapterRecord
from slicecheck.running.runner import Setup
from slicecheck.session.gate import Gate
from slicecheck.session.whole_run import run_selection
from support import require, require_module

MOODY = f"{broken.__file__}:Moody"


@pytest.fixture(scope="module")
def browser():
    require_module("playwright", 'pip install ".[dev]"')
    from playwright.sync_api import sync_playwright

    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    require(program, "a browser: install Debian's chromium")
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=program, args=quiet)


@pytest.fixture
def show(browser, tmp_path):
    """Opens the report of some runs. The page must load nothing and raise nothing."""
    trouble = []

    def show(*runs, fragment="", **context):
        Gate(out=tmp_path).finish_all(runs)
        url = (tmp_path / "report.html").as_uri()
        page = browser.new_page(viewport={"width": 1280, "height": 800}, **context)
        page.on("pageerror", trouble.append)
        page.on("dialog", trouble.append)
        page.on("request", lambda request: request.url.startswith(url) or trouble.append(request.url))
        page.goto(url + fragment)
        page.wait_for_selector("body[data-ready]")
        return page

    yield show
    for context in browser.contexts:
        context.close()
    assert trouble == []


@pytest.fixture(scope="module")
def run(small):
    return run_selection(Selection((str(small),)), Setup(MOODY, {"plan": "slice=wrong,split.int16=refused"}, 1))


def listed(page):
    return page.locator("#list tbody a").all_inner_texts()


def test_the_first_screen_has_the_verdict_versions_and_causes(show, run):
    page = show(run)
    for text in ("does not conform", "litert 2.", "SLICE: ", "3 of 3"):
        assert page.locator("main").get_by_text(text).first.bounding_box()["y"] < 700
    assert page.get_by_label("split int16 rank 2: 1 refused").inner_text() == "⊘ 1"


def test_search_filters_and_the_grid_narrow_the_list(show, run):
    page = show(run)
    assert len(listed(page)) == 19
    page.get_by_label("Search").fill("box int")
    assert listed(page) == ["small/box[int8]", "small/box[int32]"]
    page.get_by_label("split int16 rank 2").click()
    assert listed(page) == ["small/halves[int16]"]
    page.get_by_role("button", name="3 of 3").click()
    assert len(listed(page)) == 3
    page.locator("[name=dtype]").select_option("int8")
    assert listed(page) == ["small/box[int8]"]


def test_a_link_opens_a_failure_with_marked_grids_and_its_command(show, run, cli):
    page = show(run, fragment="#small/box[float32]")
    grids = page.locator("dialog .matrix")
    assert [
        grids.nth(0).locator("td.s").count(),
        grids.nth(1).locator("td").count(),
        grids.nth(2).locator("td.w").count(),
    ] == [8, 10, 10]

    again = shlex.split(page.locator("dialog pre").last.inner_text().splitlines()[0])
    done = cli(*again[1:])
    assert done.returncode == 1 and "valid          1: 1 wrong" in done.stdout


def test_the_keyboard_reaches_everything(show, run):
    page = show(run)
    page.keyboard.press("/")
    page.keyboard.type("halves[int16")
    while not page.evaluate("document.activeElement.matches('#list a')"):
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.wait_for_selector("dialog[open]")
    page.keyboard.press("Escape")
    assert page.evaluate("document.activeElement.textContent") == "small/halves[int16]"
    page.get_by_label("slice float32 rank 2: 1 wrong", exact=True).focus()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    assert listed(page) == ["small/box[int8]"]


def test_light_and_dark(show, run):
    def brightness(page):
        return int(page.evaluate("getComputedStyle(document.body).backgroundColor")[4:].split(",")[0])

    dark = show(run, color_scheme="dark")
    assert brightness(dark) < 50 < 200 < brightness(show(run, color_scheme="light"))
    dark.get_by_text("Light or dark").click()
    assert brightness(dark) > 200


def test_names_and_messages_stay_text(show, run):
    text = broken.HOSTILE[: broken.HOSTILE.index("\x1b")].strip()
    failure = next(result for result in run.results if result.outcome == "refused")
    evil = replace(failure, id=text, message=broken.HOSTILE, log=broken.HOSTILE, why=text, notation=text)
    page = show(replace(run, adapter=AdapterRecord(text, text, {text: text}), results=[evil]))
    page.locator("#list a").click()
    page.wait_for_selector("dialog[open]")
    assert page.locator("dialog h2").inner_text() == text and text in page.title()
    assert page.locator("img, b b").count() == 0


def test_implementations_side_by_side(show, run):
    good = [replace(result, outcome="pass") if result.outcome != "disputed" else result for result in run.results]
    page = show(replace(run, adapter=AdapterRecord("good"), results=good), run)
    assert page.locator("#compare tr").nth(1).inner_text().split("\t")[:3] == ["good", "conforms", "✓ 3/3 pass"]
    page.locator("[name=outcome]").select_option("differs")
    assert len(listed(page)) == 4
    page.get_by_role("button", name="good").click()
    assert page.locator("h1").inner_text() == "good: conforms"


def test_twelve_thousand_noisy_failures_stay_under_5_mb(show, run, tmp_path):
    noise, failure = random.Random(0), next(result for result in run.results if result.outcome == "wrong")
    many = [
        replace(failure, id=f"f/{noise.randbytes(20).hex()}", log=noise.randbytes(600).hex()) for _ in range(12_000)
    ]
    page = show(replace(run, results=many))
    assert (tmp_path / "report.html").stat().st_size < 5_000_000
    assert len(listed(page)) == 100
    page.get_by_label("Search").fill(many[-1].id)
    assert listed(page) == [many[-1].id]
    page.locator("#causes li a").first.click()
    page.wait_for_selector("dialog .matrix")  # each cause keeps its example's details
