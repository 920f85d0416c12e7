from xml.etree import ElementTree

import numpy as np
import pytest
from spacy import displacy

from spacy_ecrf.reports.explanation import BEGIN, CONTINUE, explain_doc, tags_of
from spacy_ecrf.reports.explanation_page import explanation_svg

ORIGIN = {"name": "origin", "description": "city of departure", "examples": ["Leeds"]}
SEATS = {"name": "seats", "description": "number of seats"}
INTENTS = [
    {"name": "fly", "description": "fly to", "slots": ["origin"]},
    {"name": "sit", "description": "two seats", "slots": ["seats"]},
]


def explain(nlp, text, requested=None):
    doc = nlp.make_doc(text)
    doc._.requested_slots = requested
    return explain_doc(nlp.get_pipe("ecrf"), doc), nlp(doc)


@pytest.mark.parametrize(
    ("slots", "intents", "requested"),
    [
        ([ORIGIN, SEATS], [], None),
        ([ORIGIN, SEATS], INTENTS, ["seats"]),
        ([{"name": "origin", "values": ["from Leeds", "Leeds two"]}, SEATS], [], None),
        ([{**ORIGIN, "multiple": False}, {**SEATS, "multiple": False}], [], None),
    ],
)
def test_the_map_with_edges_sums_the_components_own_readings(make_nlp, slots, intents, requested):
    nlp = make_nlp(slots, intents=intents, n_best=500)
    explanation, doc = explain(nlp, "from Leeds two", requested)
    expected = np.zeros((3, 2, 2))
    for reading in doc._.slot_readings:
        for start, end, label in reading["spans"]:
            span, slot = doc.char_span(start, end), ["origin", "seats"].index(label)
            expected[span.start, slot, BEGIN] += reading["probability"]
            expected[span.start + 1 : span.end, slot, CONTINUE] += reading["probability"]
    assert expected.max() > 0.02
    assert explanation.with_edges == pytest.approx(expected, abs=0.006)
    assert explanation.result.scores == pytest.approx(list(doc.spans["slots"].attrs["scores"]))


def test_a_contested_one_value_slot_begins_at_most_once(make_nlp):
    text = "Leeds Leeds Leeds Leeds Leeds Leeds"
    free, _ = explain(make_nlp([ORIGIN]), text)
    single, _ = explain(make_nlp([{**ORIGIN, "multiple": False}]), text)
    assert free.with_edges[:, 0, BEGIN].sum() > 1.1 and free.coverage is None
    assert single.with_edges[:, 0, BEGIN].sum() <= 1 + 1e-9
    assert single.coverage == pytest.approx(1, abs=0.01)


def test_only_edges_keep_a_text_from_starting_inside_a_span(make_nlp):
    explanation, _ = explain(make_nlp([ORIGIN, SEATS]), "from Leeds")
    assert explanation.with_edges[0, :, CONTINUE].max() == 0
    assert explanation.nodes_alone[0, :, CONTINUE].min() > 0
    assert explanation.nodes_alone.sum((1, 2)).max() < 1


def test_a_closed_list_binds_both_maps(make_nlp):
    nlp = make_nlp([{"name": "origin", "values": ["Leeds"]}])
    explanation, _ = explain(nlp, "from Leeds")
    for tags in (explanation.nodes_alone, explanation.with_edges):
        assert (tags[:, 0] > 0).tolist() == [[False, False], [True, False]]
    assert explain(nlp, "from Oslo")[0].with_edges.max() == 0


def test_a_long_text_with_many_slots_is_capped_and_says_so(make_nlp):
    slots = [{"name": f"slot{n}", "description": f"number {n}"} for n in range(14)]
    explanation, _ = explain(make_nlp(slots), "fly from Leeds . " * 55)
    best = tags_of(explanation.result.readings, 220, 14)
    # The best reading's tags are possible at their own words, in every row of the text.
    assert best[64:].any() and explanation.with_edges[best > 0].min() > 0
    svg = explanation_svg(explanation)
    assert "the likeliest 12 of 14 slots" in svg and "the first 200 of 220 words" in svg
    words = ElementTree.fromstring(svg).findall(".//*[@id='edges']//*[@class='word']")
    assert [word.text for word in words] == ["fly", "from", "Leeds", "."] * 50


@pytest.mark.filterwarnings("error")
def test_displacy_draws_the_spans_without_warnings(make_nlp):
    doc = make_nlp()("two seats from Leeds to Porto")
    html = displacy.render(doc, style="span", options={"spans_key": "slots"})
    assert doc.spans["slots"] and all(span.label_ in html for span in doc.spans["slots"])
