"""The viewer in headless Chromium, on local files."""

import shutil
from dataclasses import replace

import pytest

from eventive.documents.html import render_page
from tests.documents.samples import annotate

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="chromium is not on PATH")

NEWS = annotate(
    "😀𠮷 Mira left Varga and joined Orbis.",
    [("Mira", "PER", 0.75), ("Varga", "ORG"), ("Orbis", "ORG")],
    [("left", "End", [("Person", "Mira"), ("Employer", "Varga")]), ("joined", "Start", [("Employer", "Orbis")])],
)
CHINESE = annotate("星河公司收购了蓝湾。", [("星河公司", "ORG")], [("收购", "Buy", [("Buyer", "星河公司")])], id="zh")


@pytest.fixture(scope="module")
def browser():
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def show(browser, tmp_path):
    """Opens HTML, and afterwards checks that it raised no error, opened no dialog and loaded nothing else."""
    page, trouble, file = browser.new_page(), [], tmp_path / "page.html"
    for event in ("pageerror", "console", "dialog"):
        page.on(event, lambda report: trouble.append(report))
    page.on("request", lambda request: request.url == file.as_uri() or trouble.append(request))

    def open_page(html):
        file.write_text(html, encoding="utf-8")
        page.goto(file.as_uri())
        return page

    yield open_page
    page.close()
    assert not trouble


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def test_choosing_an_event_shows_its_arguments(show):
    page = show(render_page(NEWS))
    page.click("mark:text-is('left')")
    assert texts(page, "mark.lit") == ["Mira", "left", "Varga"]
    assert [label.get_attribute("data-words") for label in page.locator(".label.role").all()] == ["Person", "Employer"]
    page.click(".card:has-text('joined')")
    assert texts(page, "mark.lit") == ["joined", "Orbis"]
    page.click(".card:has-text('joined')")
    assert texts(page, ".lit, .label.role") == []


def test_clicks_on_a_shared_trigger_go_through_its_twins(show):
    twins = [("met", "Meet", [("Who", name)]) for name in ("Mira", "Ilse")]
    page = show(render_page(annotate("met Mira, Ilse", [("Mira", "PER"), ("Ilse", "PER")], twins)))
    for expected in (["met", "Mira"], ["met", "Ilse"], []):
        page.click(".label.trigger")
        assert texts(page, "mark.lit") == expected


def test_the_keyboard_reaches_everything(show):
    page = show(render_page([NEWS, CHINESE]))
    for key, lit in [("j", "left"), ("ArrowDown", "joined"), ("j", "收购"), ("k", "joined")]:
        page.keyboard.press(key)
        assert lit in texts(page, "mark.lit")
    page.keyboard.press("Escape")
    assert texts(page, "mark.lit") == []
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert texts(page, "mark.lit") == ["星河公司", "收购"]
    page.keyboard.type("/JOINED orbis")
    assert texts(page, "h2:visible") == ["1"]


def test_a_thousand_documents_are_paged_and_all_are_filtered(show):
    page = show(render_page([*(replace(NEWS, id=f"d{n}") for n in range(999)), CHINESE]))
    assert page.locator("article:visible").count() == 25
    page.keyboard.press("n")
    assert page.inner_text("#status") == "26–50 of 1000"
    page.keyboard.type("jk")
    assert texts(page, "article.choosing h2") == ["d24"]
    page.select_option("#type", "trigger:Buy")
    assert texts(page, "h2:visible") == ["zh"]
    page.select_option("#type", "trigger:Start")
    assert set(texts(page, ".card:visible .type")) == {"Start"}
    page.fill("#search", "nowhere")
    assert page.inner_text("#status") == "No documents"


def test_scores_can_be_shown_in_the_text(show):
    page = show(render_page(NEWS))
    page.check("#scores")
    assert "0.75" in page.locator(".label").first.evaluate("label => getComputedStyle(label, '::after').content")


def test_mistakes_can_be_picked_out(show):
    page = show(render_page([replace(NEWS, events=NEWS.events[:1]), CHINESE], gold=[NEWS, CHINESE]))
    page.select_option("#verdict", "any")
    assert texts(page, "h2:visible") == ["1"]
    assert texts(page, ".card:visible .type") == ["Start"]
    page.select_option("#verdict", "spurious")
    assert texts(page, "h2:visible") == []


def test_arabic_runs_from_the_right_though_it_opens_in_latin(show):
    page = show(render_page(annotate("Orbis اشترت الشركة", [("Orbis", "ORG"), ("اشترت", "X"), ("الشركة", "ORG")])))
    lefts = [mark.bounding_box()["x"] for mark in page.locator("mark").all()]
    assert lefts == sorted(lefts, reverse=True)


def test_text_that_looks_like_html_stays_text(show):
    odd = '</script><img src=x onerror="alert(1)"><!-- &amp;'
    document = annotate(f"see {odd}", [(odd, odd)], [("see", odd, [(odd, odd)])], id=odd)
    page = show(render_page(document, title=odd))
    page.select_option("#type", f"trigger:{odd}")
    page.click(".card")
    assert (page.title(), texts(page, ".text"), page.locator("img").count()) == (odd, [document.text], 0)


def test_two_documents_in_a_notebook_work_apart(show):
    page = show(f"<meta charset=utf-8>{NEWS._repr_html_()}{CHINESE._repr_html_()}")
    page.click(".card:has-text('joined')")
    page.click(".card:has-text('收购')")
    assert texts(page, "mark.lit") == ["joined", "Orbis", "星河公司", "收购"]
