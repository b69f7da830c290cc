"""The HTML report's view of one case, in a real browser."""

import itertools
import shlex

import pytest
from msgspec.structs import replace

import broken
from reports_support import BACKTRACE, expect, fact, open_case, ready
from slicecheck.results.detail import Control, History
from slicecheck.results.run import AdapterRecord, BaselineRecord, EntryRecord, Run
from support import ROOT

pytestmark = pytest.mark.slow


def test_a_disputed_case_shows_both_sides_why_and_which_was_taken(show):
    page = show("plain", "#t/lost-entry")
    rules, interpreter = page.locator("[data-side]").all_inner_texts()
    assert "shape [2]: " in rules and "taken by buggy" in rules
    assert "shape [4]: " in interpreter and "taken" not in interpreter
    assert fact(page, "Purpose").inner_text() == "The ellipsis covers no axis."
    open_case(page, "shrink-past")
    rules, interpreter = page.locator("[data-side]").all_inner_texts()
    assert "a refusal, since entry 0 picks index 4 of an axis of length 4" in rules and "undefined" in interpreter


def test_a_passing_case_shows_its_purpose_and_what_was_expected(show):
    page = show("plain")
    text = open_case(page, "thirds[int8]")
    assert "A few plain calls." in text and "3 outputs of shape [2, 2], [2, 4], [2, 3]" in text
    text = open_case(page, "uneven[float32]")
    assert "It refuses the call, which is right." in text
    assert fact(page, "Expected").inner_text().startswith("A refusal, since the call is invalid: ")
    assert "the rule: " in text and "✓ pass" in fact(page, "Control").inner_text()


def test_an_inconclusive_case_shows_its_control_and_what_that_did(show):
    page = show("plain", "#t/uneven[int16]")
    assert fact(page, "Control").inner_text().endswith("⊘ refused np.split(x, 2, axis=-1) on int16 [3, 6]")
    assert "no kernel for this type" in fact(page, "Message").inner_text()


def test_a_misread_marks_the_element_that_was_read_near_or_far(show):
    def marked(mark):
        cell = page.locator(f"dialog td.{mark}")
        return cell.evaluate("td => [td.parentElement.cells[0].textContent, td.textContent]")

    page = show("plain")
    for name, row, figures in (("far", "[15, :]", 4), ("box[float32]", "[1, :]", 3)):
        open_case(page, name)
        wrong = page.locator("dialog td.w").first.inner_text()
        assert marked("r") == ["[0, :]", wrong] and marked("t")[0] == row
        assert page.locator("dialog figure").count() == figures
    assert [page.locator(f"dialog td.{mark}").count() for mark in "sw"] == [7, 10]


def test_a_crash_shows_its_backtrace_apart_from_the_rest_of_its_log(show):
    page = show("plain", "#t/new-axis[4]")
    assert page.locator("dialog h3 + pre").all_inner_texts() == [BACKTRACE, "entering the fast path"]


def test_the_commands_of_a_case_work(show, reports, cli):
    adapter = AdapterRecord(f"{broken.__file__}:Moody", options={"plan": "slice=wrong"}, timeout=50)
    reports.write("moody", [replace(reports.bad, adapter=adapter)])
    page = show("moody", "#t/box[int8]")
    for name, status, text in (
        ("run", 1, "1: 1 wrong"),
        ("debug", 1, "wrong"),
        ("shrink", 0, "repro.py"),
        ("show", 0, "expected output 0"),
    ):
        words = shlex.split(page.locator(f"[data-command={name}]").inner_text())
        done = cli(*words[1:], *(["--seconds", "0"] if name == "shrink" else []))
        assert done.returncode == status and text in done.stdout, done.stderr


def test_a_case_in_a_context_has_a_picture_of_its_model(show):
    page = show("plain")
    for name, piece in (("fused", "[2, 2]"), ("fused-too", "[2, 3]")):
        open_case(page, name)
        assert page.locator("svg .subject text").all_text_contents() == ["SPLIT", piece, "under test"]
    assert "The operator passes alone" in fact(page, "Control").inner_text()
    assert "SUB reads input and SPLIT" in page.locator("dialog svg").get_attribute("aria-label")
    boxes = [page.locator("svg g", has_text=name).bounding_box() for name in ("[2, 9]", "SPLIT", "SUB", "output 0")]
    assert all(a["x"] + a["width"] < b["x"] for a, b in itertools.pairwise(boxes))

    page = show("compiler", "#t/fused-too")  # no failure, so it shares the other's picture
    assert page.locator("svg .subject text").all_text_contents() == ["SPLIT", "under test"]
    assert "as in t/fused." in page.locator("dialog figcaption").inner_text()
    open_case(page, "far")
    assert page.locator("svg").count() == 0


def test_a_failure_that_needs_earlier_calls_names_them(show):
    page = show("baselined", "#t/box[int8]")
    assert "only after 49 other calls" in fact(page, "Earlier calls").inner_text()
    assert [pre.get_attribute("data-command") for pre in page.locator("dialog pre").all()] == ["whole", "show"]
    page.locator("dialog li a").last.click()
    expect(page.locator("dialog h2")).to_have_text("t/halves[float32]")


def test_users_text_stays_text(show, reports):
    text = broken.HOSTILE[: broken.HOSTILE.index("\x1b")].strip() + " it's 100% a+b&c=d#e"
    texts = dict.fromkeys(("message", "log", "why", "notation", "unstable"), broken.HOSTILE)
    others = {"control": Control(text, "pass"), "after": History(1, (text,)), "baseline": "known", "entry": 0}
    evil = replace(reports.bad.results[0], id=text, **texts, **others)
    baseline = BaselineRecord(text, (EntryRecord(text, "wrong", 1),))
    adapter = AdapterRecord(text, text, {text: text})
    reports.write("evil", [replace(reports.bad, adapter=adapter, results=[evil], baseline=baseline)])
    page = show("evil")
    page.locator("#list a").click()
    page.reload()
    assert ready(page).locator("dialog h2").inner_text() == text and text in page.title()
    assert shlex.split(page.locator("[data-command=show]").inner_text())[-1] == text
    page.go_back()
    page.get_by_label("Search").fill("onerror \N{REPLACEMENT CHARACTER}x")
    assert page.locator("img, b b").count() == 0


def test_released_results_open(show, reports):
    runs = [Run.load(ROOT / "tests/released/fixtures/results" / name) for name in ("plain", "baselined", "stateful")]
    reports.write("released", runs)
    page = show("released")
    for result in {(r.klass, r.outcome): r for run in runs for r in run.results}.values():
        page.evaluate("id => { location.hash = id }", result.id)
        expect(page.locator("dialog h2")).to_have_text(result.id)
        assert "null" not in page.locator("dialog").inner_text()
