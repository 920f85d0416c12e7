import os
import shutil

import pytest

from spacy_ecrf.reports import evaluation_page as page
from spacy_ecrf.reports.explanation import explain_doc
from spacy_ecrf.reports.explanation_page import explanation_page, explanation_svg
from spacy_ecrf.reports.outcomes import Outcome
from spacy_ecrf.reports.summary import summarize
from spacy_ecrf.schema import Schema

webdriver = pytest.importorskip("selenium.webdriver")

MARKUP = '"><script>document.title=1</script><img src=x>'
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --disable-dev-shm-usage --window-size=1200,900"
)


@pytest.fixture(scope="module")
def browser():
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        pytest.skip("needs chromium and chromedriver on PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    for flag in FLAGS.split():
        options.add_argument(flag)
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chrome:
        yield chrome


@pytest.fixture
def show(browser, tmp_path):
    """Open a page, and return a function from a selector to the texts of its visible elements."""

    def texts(selector):
        return browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])]"
            ".filter(e => e.checkVisibility()).map(e => e.textContent.trim())",
            selector,
        )

    def open_page(content, name="page.html"):
        (tmp_path / name).write_text(content, encoding="utf-8")
        browser.get((tmp_path / name).as_uri())
        # Anything fetched or run would break the page's content policy, and be logged.
        assert browser.get_log("browser") == []
        assert browser.find_elements("css selector", "script, img, parsererror") == []
        return texts

    return open_page


def report(outcomes, slots, title="dev.spacy"):
    prf = {"p": 0.5, "r": 0.25, "f": 1 / 3}
    figures = {f"slots_{name}": value for name, value in prf.items()}
    figures |= {"slots_per_type": dict.fromkeys(slots, prf), "intent_acc": None, "sentence_acc": 0}
    summary = summarize(figures, outcomes, 0.3, None)
    return page.evaluation_page(title, summary, outcomes, Schema.parse(slots))


def test_the_report_shows_errors_side_by_side_and_filters_them(browser, show):
    leeds, as_goal, two = (5, 10, "origin"), (5, 10, "goal"), (0, 3, "seats")
    outcomes = [
        Outcome("from Leeds", {leeds}, {as_goal}, {as_goal: 0.75}, None),
        Outcome("two seats", {two}, set(), {two: 0.25}, (set(), {"book"})),
        Outcome("from Porto", {leeds}, {leeds}, {leeds: 0.95}, None),
    ]
    texts = show(report(outcomes, {"origin": "from where", "goal": "to where", "seats": "count"}))
    assert texts(".figures dd") == ["33.3", "50.0", "25.0", "0.0"]
    assert texts(".gold .missed") == ["Leedsorigin", "twoseats"]
    assert texts(".predicted .wrong") == ["Leedsgoal 0.75"]
    assert texts(".predicted .dropped") == ["twoseats 0.25"]
    assert texts(".matrix thead th") == ["", "origin", "goal", "seats", "no prediction"]
    assert texts(".matrix tbody tr:first-child td") == ["", "1", "", ""]
    assert texts(".bin text") == ["1", "1", "1"]
    assert browser.find_element("css selector", "polyline.recall").rect["width"] > 300
    gold, predicted = (browser.find_element("class name", n).rect for n in ("gold", "predicted"))
    assert gold["y"] == predicted["y"] and gold["x"] + gold["width"] < predicted["x"]

    for choice, left in (("goal", "from Leedsorigin"), ("Wrong intent", "twoseats seats")):
        browser.find_element("xpath", f"//label[starts-with(., '{choice}')]").click()
        assert texts(".gold") == [left]


def test_markup_stays_text_in_the_report(show):
    span = (0, len(MARKUP), MARKUP)
    outcome = Outcome(f"{MARKUP} {MARKUP}", {span}, set(), {span: 0.1}, (set(), {MARKUP}))
    texts = show(report([outcome], {MARKUP: MARKUP}, title=MARKUP))
    assert texts("h1") == [f"Evaluation of {MARKUP}"]
    assert texts(".gold") == [f"{MARKUP}{MARKUP} {MARKUP}"]
    assert texts("#slots tbody th, #slots .muted, .intent .missed") == [MARKUP] * 3


def test_a_big_report_is_capped_and_says_so(show):
    slots = {f"slot{n}": "a slot" for n in range(120)}
    text = "x " * 500 + "Leeds" + " y" * 500
    outcomes = [Outcome(text, {(1000, 1005, slot)}, set(), {}, None) for slot in [*slots] * 3]
    texts = show(report(outcomes, slots))
    assert [mark[:5] for mark in texts(".gold mark")] == ["Leeds"] * page.MAX_ERRORS
    assert max(map(len, texts(".predicted"))) <= page.MAX_TEXT_CHARS + 4
    notes = " ".join(texts(".note"))
    for said in ("error: 360", "a random 300", "100 of 120 slots", "15 slots with the most errors"):
        assert said in notes


def test_overlapping_gold_spans_each_get_a_line(show):
    outcome = Outcome("New York", {(0, 8, "city"), (4, 8, "town")}, set(), {}, None)
    texts = show(report([outcome], {"city": "a city", "town": "a town"}))
    assert texts(".gold .entities") == ["New Yorkcity", "New Yorktown"]


@pytest.mark.parametrize("name", ["page.html", "image.svg"])
def test_markup_stays_text_in_an_explanation(make_nlp, show, name):
    nlp = make_nlp([{"name": "<script>", "description": MARKUP}], intents=[{"name": MARKUP}])
    doc = nlp.make_doc("fly <script>x \x07")
    explanation = explain_doc(nlp.get_pipe("ecrf"), doc)
    if name.endswith(".svg"):
        texts = show(explanation_svg(explanation), name)
    else:
        texts = show(explanation_page(explanation, doc.text, 0), name)
        assert texts("#slots td")[0] == texts("#intents th")[0] == MARKUP
    assert texts("#nodes .tag") == ["O", "B-<script>", "I-<script>"]
    assert "".join(texts("#edges .word")) == "fly<script>x\ufffd"
    assert len(texts("#edges .outlined")) == len(doc)
