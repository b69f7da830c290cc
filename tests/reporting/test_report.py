"""The HTML report's overview, list and address, in a real browser."""

import re

import pytest

from reports_support import expect, fact, lists, open_case, ready
from slicecheck.reporting.summary import summarize

pytestmark = pytest.mark.slow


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
        expect(page).to_have_url(cell)
    page.get_by_label("Search").press_sequentially("halves")  # one step, however many keys
    for names in (["halves[int16]"], ["rows", "halves[int16]"], CRASHES):
        lists(page, *names)
        page.go_back()
    expect(page.locator("#list a")).to_have_count(22)
    assert page.url == start


def test_a_share_counts_every_case_that_ran_and_says_what_it_means(show):
    text = show("plain").locator("#bugs li", has_text="SIGSEGV").inner_text()
    share = re.search(r"It explains 2 of the (\d) cases that fit this description and ran \(3 wrong, 2 crash", text)
    assert int(share[1]) >= 5 and text.endswith(f"2 of {share[1]}")


def test_a_cause_reads_like_a_bug_report_and_gaps_stand_apart(show):
    page = show("explained")
    cause = page.locator("#bugs li", has_text="nonzero begin")
    lines = dict(zip(cause.locator("dt").all_inner_texts(), cause.locator("dd").all_inner_texts(), strict=True))
    assert lines["Minimal"] == "x[1:2] on float32 [2]" and lines["Passes"] == "x[0:1] on float32 [2]"
    assert lines["Needs"] == "nonzero begin; any dtype" and "converter writes" in lines["Reach"]
    assert lines["Also"] == "x[<b>1</b>:3] on int8 [4]: crash; x[2:3] on int8 [3]: refused"
    assert lines["Share"].endswith("Left aside: 2 skipped.")
    cause.locator("dd a").click()
    expect(page.locator("dialog[open] h2")).to_have_text("t/box[float32]")
    page.go_back()
    assert "int16" not in page.locator("#bugs").inner_text() and "int16" in page.locator("#gaps ul").inner_text()
    page.locator("#gaps summary").click()
    choose_cause(page, "int16")
    lists(page, "halves[int16]")


def test_a_cause_names_the_pattern_of_its_outputs(show):
    line = show("patterned").locator("#bugs dt:text-is('Pattern') + dd")
    expect(line).to_have_text("all elements are the same distance off, as after a wrong start (seen in 4 cases)")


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
    assert "begin is ignored" in page.locator("#known").inner_text()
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
    expect(page).not_to_have_url(re.compile("case="))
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
