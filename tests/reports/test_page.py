"""The report, in a real browser."""

import re
import shutil
import time
from dataclasses import replace
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from grader.project.project import Project
from grader.reports.html import group, render_report
from tests.reports.sample import document, finding, out_of_date, result
from tests.reports.trees import write_tree

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
AXE = Path(__file__).parents[1] / "node/node_modules/axe-core/axe.min.js"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]

EXPORT = """---
title: Nightly export
---

# Export

<!-- specdojo:finding id=F001 severity=major rule=verifiability line=3 Stored. -->

Retry as appropriate.

- one
- two
- three
- four

| Step | Time |
|---|---|
| start | 02:00 |
| end | 01:00 |
"""
MARKUP = (
    "</script><!--<script>window.ran=1</script><img src='pixel.png' onerror='window.ran=1'>"
    '<meta http-equiv="refresh" content="0;url=elsewhere.html">{{ 7*7 }}'
)
MARKED_UP = f"""---
title: "{MARKUP.replace('"', "'")}"
---

{MARKUP}

Text <b onclick="window.ran=1">b</b> [link](javascript:window.ran=1) [out](elsewhere.html"onclick="x) ![alt](pixel.png)

<iframe src="elsewhere.html"></iframe>

```"><script>window.ran=1</script>
</pre><style>@import "sheet.css";</style>
```

!!! note "<img src=pixel.png>"

    Inside.
"""
FILES = {
    "docs/export.md": EXPORT,
    "docs/手順.md": "# 夜間バッチの手順\n\n必要に応じて再実行する。\n",
    "docs/<img src=pixel.png>&#.md": MARKED_UP,
    "docs/clean.md": "# Clean\n",
    "docs/stale.md": "",
}
RESULT = result(
    document("docs/clean.md"),
    replace(
        document(
            "docs/export.md",
            finding("major", 9, "Retry as appropriate sets no retry limit."),
            finding("minor", 9, "Retry as appropriate gives no limit.", "clarity", "F002"),
            finding("minor", 14, "The fourth item is vague.", "clarity", "F003"),
            finding("blocker", 19, "It ends before it starts.", id="F004"),
        ),
        dismissed=(finding("minor", 5, "Accepted wording.", id="F005")._replace(dismissed="house style"),),
    ),
    document("docs/手順.md", finding("minor", 3, "「必要に応じて」の条件が不明。ＳＬＡを書く。", "clarity")),
    document("docs/<img src=pixel.png>&#.md", finding("note", 5, MARKUP, "constructor")),
    replace(out_of_date("stale"), outdated={"clarity": "the text changed"}),
    out_of_date("error"),
)


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("needs chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


def write_report(root, files, checked):
    (root / "report.html").write_text(render_report(checked, Project.open(write_tree(root, files))), encoding="utf-8")
    return (root / "report.html").as_uri()


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    return write_report(tmp_path_factory.mktemp("report"), FILES, RESULT)


@pytest.fixture
def visit(browser, url):
    """Every visit must be free of errors, and request nothing but the page."""
    faults, pages = [], []

    def open_page(address="", *, at=url, **options):
        page = browser.new_page(offline=True, **options)
        pages.append(page)
        page.on("pageerror", faults.append)
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(at) or faults.append(request.url))
        page.goto(at + address)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert faults == []


def listed(page):
    return page.eval_on_selector_all("[data-path]", "links => links.map(link => link.dataset.path.slice(5, -3))")


def test_only_similar_findings_of_different_viewpoints_are_grouped():
    one, same_rule = finding(message="No retry limit is set."), finding(message="No retry limit is given.", id="F002")
    other_rule, unlike = one._replace(rule="clarity", severity="minor"), finding(message="Wordy.", rule="focus")
    assert group([other_rule, one, same_rule, unlike]) == [[one, other_rule], [same_rule], [unlike]]


def test_the_heat_map_puts_the_worst_first(visit):
    page = visit()
    assert listed(page)[:4] == ["error", "export", "stale", "手順"]
    assert page.locator("tbody tr").nth(1).locator("a.cell").all_inner_texts() == ["2", "2"]
    page.locator("a.cell.blocker").click()
    expect(page.locator(".card b")).to_have_text(["verifiability"] * 2)


def test_findings_stand_beside_their_text(visit):
    page = visit("#document=docs/export.md")
    cards, marked = page.locator(".card"), page.locator(".marked")
    expect(marked).to_have_text(["Retry as appropriate.", "four", re.compile("end.*01:00")])
    expect(cards.first).to_contain_text("One problem, seen from 2 viewpoints")
    for card, text in zip(cards.all(), marked.all(), strict=True):
        beside, place = card.bounding_box(), text.bounding_box()
        assert abs(beside["y"] - place["y"]) < 10
        assert beside["x"] > place["x"] + place["width"]
    assert "specdojo" not in page.inner_text("main")


def test_filters_combine_and_survive_a_reload(visit):
    page = visit()
    page.click("[data-kind=minor]")
    assert listed(page) == ["export", "手順"]
    page.select_option("#status", "meets")
    page.reload()
    assert listed(page) == ["手順"]
    page.select_option("#viewpoint", "verifiability")
    assert listed(page) == []
    page.click("#clear")
    page.select_option("#status", "stale")
    assert listed(page) == ["stale"]


def test_dismissed_findings_show_on_request_with_their_reason(visit):
    page = visit("#document=docs/export.md")
    assert "house style" not in page.inner_text("main")
    page.click("[data-kind=dismissed]")
    expect(page.locator(".card")).to_contain_text(["house style"])


def test_the_keyboard_reaches_everything(visit):
    page = visit()
    for key in ("j", "j", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#head h1")).to_have_text("Nightly export")
    for key in "jjjk":
        page.keyboard.press(key)
    expect(page.locator(".lit")).to_have_text("four")
    page.click("#down")
    expect(page.locator(".card:focus")).to_contain_text("It ends before it starts.")
    page.keyboard.press("n")
    expect(page.locator(".failures")).to_contain_text("grade run docs/stale.md")
    page.keyboard.press("Escape")
    expect(page.locator("[data-path='docs/stale.md']")).to_be_focused()
    page.keyboard.type("/sla")
    assert listed(page) == ["手順"]


def test_language_and_theme_follow_the_browser_until_chosen(visit):
    page = visit("#document=docs/手順.md", locale="ja-JP", color_scheme="dark")
    expect(page.locator("article[lang=ja] .card")).to_contain_text("3 行目")
    expect(page.locator("body")).to_have_css("background-color", "rgb(17, 20, 25)")
    page.click("#theme")
    page.click("#language")
    expect(page.locator(".card")).to_contain_text("line 3")
    # A private window doesn't always keep a file's storage over a reload, so it is carried over here.
    page.add_init_script(f"Object.assign(localStorage, {page.evaluate('() => JSON.stringify(localStorage)')})")
    page.reload()
    expect(page.locator(".card")).to_contain_text("line 3")
    expect(page.locator("body")).to_have_css("background-color", "rgb(246, 246, 243)")
    assert page.evaluate("() => String(Object.keys(DATA.words.en)) === String(Object.keys(DATA.words.ja))")


def test_markup_in_documents_and_messages_is_only_shown(visit):
    page = visit()
    page.click("[data-path*=pixel]")
    expect(page.locator(".card p")).to_have_text(MARKUP)
    expect(page.locator(".marked")).to_have_text(MARKUP)
    assert page.locator("main :is(img, script, iframe, meta, style, [onclick]), .prose :is(a, b)").count() == 0
    assert page.evaluate("() => window.ran") is None


def test_the_policy_would_stop_markup_that_got_through(browser, url):
    page = browser.new_page(offline=True)
    page.goto(url)
    refused = page.evaluate("""() => new Promise(done => {
        const seen = [];
        addEventListener("securitypolicyviolation", event => seen.push(event.effectiveDirective) == 2 && done(seen));
        document.body.innerHTML = '<img src="pixel.png" onerror="window.ran = 1">';
        setTimeout(() => done(seen), 5000);
    })""")
    assert sorted(refused) == ["img-src", "script-src-attr"]
    page.close()


@pytest.mark.skipif(not AXE.exists(), reason="run `npm ci` in tests/node")
@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 1280), ("light", 380)])
@pytest.mark.parametrize("address", ["", "#document=docs/export.md"])
def test_it_is_accessible_and_fits_the_screen(visit, scheme, width, address):
    page = visit(address, color_scheme=scheme, viewport={"width": width, "height": 800})
    page.evaluate(AXE.read_text(encoding="utf-8"))
    faults = page.evaluate("() => axe.run({runOnly: ['wcag2a', 'wcag2aa']})")["violations"]
    assert [(fault["id"], fault["nodes"][0]["html"]) for fault in faults] == []
    assert page.evaluate("() => document.documentElement.scrollWidth") == width


def test_a_thousand_documents_open_quickly_and_can_all_be_reached(visit, tmp_path):
    files = {f"docs/{n}.md": EXPORT for n in range(1000)}
    at = write_report(tmp_path, files, result(*(document(path, finding(line=9)) for path in files)))
    page = visit(at=at)
    started = time.monotonic()
    page.click("#all")
    assert len(listed(page)) == 1000
    assert time.monotonic() - started < 10
