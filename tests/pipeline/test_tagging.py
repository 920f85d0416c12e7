"""What holds for any weights."""

import math
import os
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from conftest import TRAVEL, WORDS, found
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc, Span
from spacy.util import ignore_error

from spacy_ecrf.pipeline import engine
from spacy_ecrf.pipeline.model import holder_of
from spacy_ecrf.schema import SchemaError

rng = random.Random(0)
TEXTS = [" ".join(rng.choices(WORDS.split(), k=rng.randint(1, 14))) for _ in range(30)]
INTENTS = [
    {"name": "fly", "slots": ["origin", "destination"]},
    {"name": "seats", "slots": ["seats"]},
]


def results(nlp, texts=TEXTS):
    everything = [found(doc) for doc in nlp.pipe(texts)]
    assert any(everything)
    return everything


def test_a_text_does_not_depend_on_its_batch(make_nlp):
    nlp = make_nlp(intents=INTENTS)
    assert results(nlp) == [found(nlp(text)) for text in TEXTS]


def test_the_order_of_slots_does_not_matter(make_nlp):
    slots = TRAVEL + [{"name": word} for word in WORDS.split()[:4]]
    assert results(make_nlp(slots)) == results(make_nlp(slots[::-1]))


def test_swapping_descriptions_swaps_labels(make_nlp):
    swap = {"origin": "destination", "destination": "origin", "seats": "renamed"}
    swapped = results(make_nlp([slot | {"name": swap[slot["name"]]} for slot in TRAVEL]))
    assert swapped == [
        [(i, j, swap[s], p) for i, j, s, p in spans] for spans in results(make_nlp())
    ]


def test_the_short_form_and_bare_names(make_nlp):
    expected = results(make_nlp([{"name": "cityOf_arrival", "description": "city of arrival"}]))
    assert results(make_nlp({"cityOf_arrival": "city of arrival"})) == expected
    assert results(make_nlp([{"name": "cityOf_arrival"}])) == expected


def test_the_threshold_drops_low_scores(make_nlp):
    everything = results(make_nlp())
    scores = sorted(span[3] for spans in everything for span in spans)
    threshold = sum(scores[len(scores) // 2 :][:2]) / 2
    kept = [[span for span in spans if span[3] >= threshold] for spans in everything]
    assert results(make_nlp(threshold=threshold)) == kept


def test_slots_can_be_added_and_removed(make_nlp):
    nlp = make_nlp(TRAVEL[:2])
    before, component = results(nlp), nlp.get_pipe("ecrf")
    component.add_slot(**TRAVEL[2])
    assert component.labels == ("origin", "destination", "seats")
    assert results(nlp) == results(make_nlp()) != before
    component.remove_slot("seats")
    assert results(nlp) == before
    with pytest.raises(SchemaError, match="'origin' is used 2 times"):
        component.add_slot("origin", "again")
    with pytest.raises(SchemaError, match="orign.*Did you mean 'origin'"):
        component.remove_slot("orign")


def test_everything_else_on_the_doc_is_left_alone(make_nlp):
    nlp = make_nlp(intents=INTENTS, spans_key="mine")
    doc = nlp.make_doc("two seats from Leeds")
    doc.ents, doc.cats, doc.spans["sc"] = [Span(doc, 3, 4, "GPE")], {"spam": 0.25}, [doc[:1]]
    nlp(doc)
    assert [ent.text for ent in doc.ents] == ["Leeds"] and len(doc) == 4
    assert doc.cats.keys() == {"spam", "fly", "seats"} and doc.cats["spam"] == 0.25
    assert doc.spans.keys() == {"sc", "mine"}


def test_blank_docs_get_an_empty_group(make_nlp):
    for doc in make_nlp(intents=INTENTS).pipe(["", "", " ", "\n\t "]):
        assert len(doc.spans["slots"]) == len(doc.spans["slots"].attrs["scores"]) == 0
        assert doc._.intent is None and doc.cats == {"fly": 0, "seats": 0}


def test_no_slots_is_an_error_that_shows_the_fix(make_nlp):
    with pytest.raises(SchemaError, match='no slots.*"description"'):
        make_nlp([])("from Leeds")


def test_intents_need_no_slots(make_nlp):
    doc = make_nlp([], intents={"fly": "to fly", "sit": "two seats"})("fly to Oslo")
    assert len(doc.spans["slots"]) == 0 and 0 < sum(doc.cats.values()) < 1


def test_readings_agree_with_the_doc(make_nlp):
    slots = [slot | {"multiple": False} for slot in TRAVEL]
    for doc in make_nlp(slots, intents=INTENTS, n_best=4).pipe(TEXTS):
        readings, cats = doc._.slot_readings, doc.cats | {None: 1 - sum(doc.cats.values())}
        assert readings[0]["spans"] == [list(span[:3]) for span in found(doc)]
        assert readings[0]["intent"] == doc._.intent == max(cats, key=cats.get)
        probabilities = [reading["probability"] for reading in readings]
        assert probabilities == sorted(probabilities, reverse=True) and sum(probabilities) <= 1


def test_intents_scored_one_by_one_pool_their_slots(make_nlp):
    docs = list(make_nlp(intents=INTENTS, exclusive_intents=False).pipe(TEXTS))
    assert any(doc._.intent for doc in docs)
    for doc in docs:
        pooled = {
            s for intent in INTENTS if doc.cats[intent["name"]] > 0.5 for s in intent["slots"]
        }
        assert not pooled or {span.label_ for span in doc.spans["slots"]} <= pooled


def test_each_doc_can_bring_its_own_schema(make_nlp, monkeypatch):
    monkeypatch.setattr(engine, "_SCHEMA_CACHE_BYTES", 6000)
    schemas = [
        None,
        TRAVEL[:1],
        {"origin": "number of seats"},
        {"slots": TRAVEL, "intents": INTENTS},
    ]
    nlp = make_nlp()
    docs = [nlp.make_doc(text) for text in TEXTS]
    for index, doc in enumerate(docs):
        doc._.slot_schema = schemas[index % 4]
    alone = [nlp, make_nlp(schemas[1]), make_nlp(schemas[2]), make_nlp(**schemas[3])]
    for index, doc in enumerate(nlp.pipe(docs)):
        expected = alone[index % 4](doc.text)
        assert found(doc) == found(expected) and doc.cats == pytest.approx(expected.cats, abs=1e-5)
    assert 0 < holder_of(nlp.get_pipe("ecrf").model).engine()._schemas.currsize <= 6000


def test_values_are_canonical_and_parsed(make_nlp):
    nlp = make_nlp([])
    for slot, text, value in [
        ({"values": [{"value": "New York", "synonyms": ["NYC"]}]}, "nyc", "New York"),
        ({"values": [{"value": "12", "synonyms": ["lots"]}], "type": "integer"}, "Lots", 12),
        ({"pattern": "tomorrow", "type": "date"}, "tomorrow", "2027-03-01"),
        ({"pattern": "soon", "type": "date"}, "soon", None),
    ]:
        doc = nlp.make_doc(text)
        doc._.slot_schema, doc._.requested_slots = [{"name": "x", **slot}], ["x"]
        doc._.reference_time = "2027-02-28T10:00"
        assert [(s.text, s._.slot_value) for s in nlp(doc).spans["slots"]] == [(text, value)]


@pytest.mark.parametrize("gap", [" ", " . ", "\n"])
def test_no_value_is_lost_or_doubled_in_a_long_doc(make_nlp, gap):
    text = gap.join("from " * (n % 7) + "two seats leeds porto oslo" for n in range(300))
    nlp = make_nlp([{"name": "x", "values": ["two seats leeds porto oslo"]}])
    doc = nlp.make_doc(text)
    doc._.requested_slots = ["x"]
    assert [span.text for span in nlp(doc).spans["slots"]] == ["two seats leeds porto oslo"] * 300


def test_one_value_means_one_in_the_whole_doc(make_nlp):
    doc = make_nlp([TRAVEL[0] | {"multiple": False}, TRAVEL[1]], n_best=2)(" . ".join(TEXTS * 5))
    for reading in doc._.slot_readings:
        assert [label for _, _, label in reading["spans"]].count("origin") == 1


def test_one_bad_doc_costs_one_doc(make_nlp):
    nlp = make_nlp()
    docs = [nlp.make_doc(text) for text in TEXTS[:7]]
    docs[2]._.requested_slots = ["seat"]
    with pytest.raises(SchemaError, match="requested_slots.*'seat'"):
        list(nlp.pipe(docs))
    nlp.set_error_handler(ignore_error)
    assert [doc.text for doc in nlp.pipe(docs)] == TEXTS[:2] + TEXTS[3:7]


@settings(max_examples=60, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(words=st.lists(st.text(min_size=1, max_size=6) | st.sampled_from(["[SEP]", " ", "to"])))
def test_any_words_give_sound_spans(make_nlp, words):
    nlp = make_nlp([*TRAVEL[:2], {"name": "any", "pattern": "(?s).{1,9}", "multiple": False}])
    doc, position = nlp(Doc(nlp.vocab, words)), 0
    for span, score in zip(doc.spans["slots"], doc.spans["slots"].attrs["scores"], strict=True):
        assert span.start >= position and span.text.strip()
        assert math.isfinite(score) and 0 <= score <= 1 and span._.slot_score == score
        assert span._.slot_value == span.text
        position = span.end


def test_threads_share_one_pipeline(make_nlp):
    nlp = make_nlp()
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda text: found(nlp(text)), TEXTS)) == results(make_nlp())


def test_many_equal_mentions_share_a_one_value_slot(make_nlp):
    nlp = make_nlp([{"name": "x", "values": ["oslo"], "multiple": False}])
    doc = nlp.make_doc("fly to oslo . " * 60)
    doc._.requested_slots = ["x"]
    assert nlp(doc).spans["slots"].attrs["scores"] == pytest.approx([1 / 60], rel=0.05)


def test_two_components_keep_their_own_values(make_nlp, tiny_model):
    slot = {"name": "x", "pattern": "two"}
    nlp = make_nlp([slot])
    config = {"slots": [slot | {"type": "integer"}], "model": {"name": str(tiny_model)}}
    nlp.add_pipe("ecrf", "second", config=config | {"spans_key": "typed", "threshold": 0.0})
    doc = nlp.make_doc("two")
    doc._.requested_slots = ["x"]
    nlp(doc)
    assert [doc.spans[key][0]._.slot_value for key in ("slots", "typed")] == ["two", 2]


def test_tagging_again_leaves_no_old_intent(make_nlp):
    nlp = make_nlp(intents=INTENTS)
    doc = next(doc for doc in nlp.pipe(TEXTS) if doc._.intent)
    doc._.slot_schema = TRAVEL
    assert (nlp(doc)._.intent, doc.cats) == (None, {})


def test_a_large_batch_with_many_slots_equals_single_calls(make_nlp):
    slots = {f"s{n}": f"{word} {n}" for n, word in enumerate(["city", "seats", "two", "to"] * 4)}
    nlp, texts = make_nlp(slots, intents={"fly": "fly", "sit": "seats"}), TEXTS * 12
    assert list(map(found, nlp.pipe(texts))) == [found(nlp(text)) for text in TEXTS] * 12


def test_memory_zones_leave_no_words_behind_and_change_no_result(make_nlp):
    nlp = make_nlp(intents=INTENTS)
    n_strings, expected = len(nlp.vocab.strings), results(make_nlp(intents=INTENTS))
    for _ in range(2):
        with nlp.memory_zone():
            assert results(nlp) == expected
    assert len(nlp.vocab.strings) == n_strings


def test_thread_settings_are_left_alone(make_nlp):
    before = torch.get_num_threads(), dict(os.environ)
    results(make_nlp())
    assert (torch.get_num_threads(), os.environ) == before


def test_predict_keeps_apart_the_schemas_of_docs_that_nobody_holds(make_nlp):
    nlp, names = make_nlp(), [f"slot{n}" for n in range(20)]

    def make_doc(name):
        doc = nlp.make_doc("two")
        doc._.slot_schema = [name]
        return doc

    predictions = nlp.get_pipe("ecrf").predict(map(make_doc, names))
    assert [prediction.schema.slots[0].name for prediction in predictions] == names
