"""The HTML report, in a real browser. All the tests share one tab and a few pages."""

import itertools
import shlex
import shutil

import pytest
from msgspec.structs import replace

import broken
from reports_support import BACKTRACE, CASES, Reports
from slicecheck.reporting.summary import summarize
from slicecheck.results.detail import Control, History
from slicecheck.results.run import AdapterRecord, BaselineRecord, EntryRecord, Run
from support import ROOT, make_corpus, require, require_module

_VISITS = itertools.count()


@pytest.fixture(scope="module")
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


def ready(page):
    page.wait_for_selector("body[data-ready]", state="attached")
    return page


def expect(locator):
    from playwright.sync_api import expect

    return expect(locator)


def lists(page, *names):
    expect(page.locator("#list a")).to_have_text([f"t/{name}" for name in names])


def fact(page, name):
    return page.locator(f"dialog dt:text-is('{name}') + dd").first


def open_case(page, name):
    page.evaluate("name => { location.hash = name }", f"t/{name}")
    expect(page.locator("dialog[open] h2")).to_have_text(f"t/{name}")
    return page.locator("dialog").inner_text()


def choose_cause(page, text):
    page.locator("#causes h3 a", has_text=text).click()


CRASHES = "new-axis[4]", "new-axis[5]"


def test_the_first_screen_has_the_verdict_claim_versions_and_causes(show, reports):
    page = show("plain")
    for text in ("does not conform", "litert 2.", "1. "):
        assert page.locator("main").get_by_text(text).first.bounding_box()["y"] < 700
    assert summarize(reports.bad).verdict.claim.replace("`", "") in page.locator("#verdict").inner_text()
    page.locator("#verdict a", has_text="2 crash").click()
    lists(page, *CRASHES)


@pytest.mark.parametrize(
    ("typed", "names", "marked"),
    [
        ("box int", ["box[int8]", "box[int32]"], None),
        ("sigsegv", CRASHES, "SIGSEGV"),  # a message
        ("copy_rows [5]", ["new-axis[5]"], "copy_rows"),  # a log, and an id
        ('"should have read [15, 20]"', ["far"], "should have read [15, 20]"),  # an explanation
    ],
)
def test_the_search_covers_ids_messages_logs_and_explanations(show, typed, names, marked):
    page = show("plain")
    page.get_by_label("Search").fill(typed)
    lists(page, *names)
    assert page.locator("#list mark").all_inner_texts() == ([marked] * len(names) if marked else [])


def test_an_empty_search_and_an_unknown_link_say_so(show):
    page = show("plain", "#t/gone%")
    assert "no case “t/gone%”" in page.get_by_role("alert").inner_text()
    page = show("plain", "#?cause=99&run=other&dtype=int3")
    assert "no cause “99” and no implementation “other” and no dtype “int3”" in page.get_by_role("alert").inner_text()
    page.get_by_text("Clear").click()
    page.get_by_label("Search").fill("zebra")
    expect(page.get_by_role("status")).to_have_text("No case matches “zebra”.")
    expect(page.get_by_role("alert")).to_be_hidden()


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


@pytest.mark.slow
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


def test_the_list_survives_a_case_a_reload_and_back(show):
    page = show("dozen")
    choose_cause(page, "crash")
    assert "crash" in page.locator("#chosen h3").inner_text()
    page.get_by_label("Search").fill("[5]")
    page.locator("#compare a", has_text="good").click()
    page.locator("#list a").click()
    link = page.url
    page.reload()
    expect(ready(page).locator("dialog[open] h2")).to_have_text("t/new-axis[5]")
    page.go_back()
    expect(page.locator("dialog")).to_be_hidden()
    lists(page, "new-axis[5]")

    page = show("dozen", link[link.index("#") :])
    page.keyboard.press("Escape")
    lists(page, "new-axis[5]")
    assert page.locator("h1").inner_text() == "good: conforms" and page.get_by_label("Search").input_value() == "[5]"


def test_back_leads_to_the_previous_view(show):
    page = show("plain")
    start = page.url
    choose_cause(page, "crash")
    page.get_by_label("split int16 rank 2").click()
    cell = page.url
    for name in ("rows", "halves[int16]", "rows"):
        page.locator("#list").get_by_text(f"t/{name}").click()
        page.get_by_text("Close").click()
        page.wait_for_function("url => location.href === url", arg=cell)
    page.get_by_label("Search").press_sequentially("halves")  # one step, however many keys
    for names in (["halves[int16]"], ["rows", "halves[int16]"], CRASHES):
        lists(page, *names)
        page.go_back()
    expect(page.locator("#list a")).to_have_count(22)
    assert page.url == start


def test_a_cell_counts_the_passes(show):
    page = show("plain")
    assert page.get_by_label("split int16 rank 2: 0 of 2 pass (1 refused, 1 timeout)").inner_text() == "… 0/2"
    assert page.get_by_label("split float32 rank 2: 2 of 3 pass").inner_text() == "✕ 2/3"


def test_a_dozen_implementations_side_by_side(show):
    page = show("dozen")
    rows = [row.split("\t") for row in page.locator("#compare tbody tr").all_inner_texts()]
    assert len({row[0] for row in rows}) == 12 and rows[1][:3] == ["buggy", "does not conform", "✕ 0/4"]
    assert rows[8][0] == "litert (kernels=ref)"
    page.get_by_label("Passes in").select_option("litert-gpu")  # which skips int8
    page.get_by_label("Fails in").select_option("buggy")
    page.locator("[name=op]").select_option("slice")
    lists(page, "box[float32]", "box[int32]", "far")
    page.locator("#compare a", has_text="good").click()
    expect(page.locator("h1")).to_have_text("good: conforms")
    lists(page, "box[float32]", "box[int32]", "far")
    page.locator("#list a").last.click()
    page.locator("dialog summary", has_text="buggy").click()
    expect(page.locator("dialog td.r")).to_be_visible()
    assert page.locator("dialog summary").count() == 10  # one of the others lacks the case


def test_the_words_for_runs_that_show_less(show):
    page = show("dozen", "#?run=tflm")
    assert "tflm: partial" in page.locator("#verdict").inner_text()
    page = show("compiler", "#t/far")
    assert page.locator("h1").inner_text() == "compiler: compiles"
    assert "Nothing ran it, so this is not a pass" in page.locator("dialog article").inner_text()
    assert page.get_by_label("split_v int8 rank 2").inner_text() == "◇ 0/1"
    page = show("incomplete", "#?outcome=not_run")
    assert page.locator("h1").inner_text() == "cut-short: incomplete"
    assert page.get_by_role("status").inner_text().startswith("14 of 22 cases")
    assert "the run was interrupted" in open_case(page, "rows")


def test_what_a_baseline_says(show):
    page = show("baselined")
    assert "turned into a crash" in page.locator(".note").first.inner_text()
    for standing, name, told in (
        ("1 known", "box[float32]", "known.yaml:3 begin is ignored"),
        ("1 known, now a crash or hang", "new-axis[4]", "listed as wrong, and is now a crash"),
        ("1 changed", "rows", "listed as refused, which does not allow timeout"),
        ("1 fixed", "columns[int8]", "no longer fails"),
        ("1 new in the corpus", "fused-too", "of edition 2, and the baseline of edition 1"),
    ):
        page.locator("#verdict").get_by_text(standing, exact=True).click()
        lists(page, name)
        page.locator("#list a").click()
        expect(fact(page, "Baseline")).to_contain_text(told)
        page.go_back()
    page.get_by_text("Clear").click()
    page.get_by_label("Outcome").select_option("fails the run")
    expect(page.locator("#list a")).to_have_count(10)  # 12 failures, less two known and one new, and one fixed


def test_a_failure_that_needs_earlier_calls_names_them(show):
    page = show("baselined", "#t/box[int8]")
    assert "only after 49 other calls" in fact(page, "Earlier calls").inner_text()
    assert [pre.get_attribute("data-command") for pre in page.locator("dialog pre").all()] == ["whole", "show"]
    page.locator("dialog li a").last.click()
    expect(page.locator("dialog h2")).to_have_text("t/halves[float32]")


def test_trimmed_details_say_what_is_missing(show, reports):
    page = show("trimmed")
    assert reports.path("trimmed").stat().st_size < 5_000_000
    assert page.locator("#list a").count() == 100
    page.get_by_text("Show more").click()
    expect(page.locator("#list a").nth(100)).to_be_focused()
    page.get_by_label("Search").fill('"wrong values"')
    expect(page.get_by_role("status")).to_contain_text("1,200 of 1,200 cases, the worst first. Not searched: ")
    for name, whole in (("0000", True), ("1199", False)):  # a cause keeps its first cases whole
        assert ("Left out to keep the page small: this case's log" not in open_case(page, name)) == whole
        assert page.locator("dialog h3 + pre").count() == whole


@pytest.mark.parametrize("width", [1280, 640, 390])
@pytest.mark.parametrize("name", ["baselined", "incomplete", "dozen"])
def test_rows_are_readable_at_any_width(show, name, width):
    page = show(name, "#t/far", width)
    sizes = page.evaluate("""() => ({
        spill: [document.documentElement, document.querySelector('dialog')].map(e => e.scrollWidth - e.clientWidth),
        texts: [...document.querySelectorAll('#list .name, .cause > div, dialog dd')].map(e => e.offsetWidth),
        ids: [...document.querySelectorAll('#list a')].map(e => e.getClientRects().length),
    })""")
    assert sizes["spill"] == [0, 0] and min(filter(None, sizes["texts"])) > 280 and set(sizes["ids"]) == {1}


def test_the_keyboard_reaches_everything(show):
    page = show("plain")
    page.keyboard.press("/")
    page.keyboard.type("halves[int16")
    lists(page, "halves[int16]")
    for _ in range(9):  # past Clear and the filters
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("dialog")).to_be_visible()
    page.keyboard.press("Escape")
    page.wait_for_function("!location.hash.includes('case=')")
    expect(page.locator("#list a")).to_be_focused()
    page.get_by_label("slice float32 rank 2").first.focus()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    lists(page, "box[int8]")


def test_the_theme_follows_the_system_until_it_is_chosen_and_survives_a_reload(show):
    def brightness(page):
        return int(page.evaluate("getComputedStyle(document.body).backgroundColor")[4:].split(",")[0])

    assert brightness(show("plain", scheme="light")) > 200
    page = show("plain", scheme="dark")
    assert brightness(page) < 50
    page.get_by_text("Light or dark").click()
    page.reload()
    assert brightness(ready(page)) > 200
    page.evaluate("localStorage.clear()")


LEAST_CONTRAST = """() => {
    const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).map(v => v / 255)
        .map(v => v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4)
        .reduce((total, v, i) => total + v * [0.2126, 0.7152, 0.0722][i], 0.05);
    const behind = (e) => {
        const colour = getComputedStyle(e).backgroundColor;
        return colour === 'rgba(0, 0, 0, 0)' ? behind(e.parentElement) : colour;
    };
    const texts = [...document.querySelectorAll('header *, main *, dialog *')]
        .filter(e => e.checkVisibility() && [...e.childNodes].some(n => n.nodeType === 3 && n.data.trim()));
    return texts.map(e => {
        const ratio = light(getComputedStyle(e).color) / light(behind(e));
        return [Math.max(ratio, 1 / ratio), e.outerHTML];
    }).sort((a, b) => a[0] - b[0])[0];
}"""


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_all_text_has_the_contrast_that_wcag_asks(show, scheme):
    ratio, element = show("dozen", "#?q=values&case=t/far", scheme=scheme).evaluate(LEAST_CONTRAST)
    assert ratio >= 4.5, element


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
