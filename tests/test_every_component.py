"""What holds for every component, tried on the tiny pipelines that releases have saved."""

import json
import math
import pickle
import shutil
from functools import cache
from pathlib import Path

import pytest
import spacy
from conftest import Score, found
from hypothesis import example, given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin
from spacy.util import ignore_error

from spacy_ecrf.pairs.generator import PairGenerator
from spacy_ecrf.pipeline.words import read_words

RELEASED = Path(__file__).parent / "released/format-1"
EXPECTED = json.loads((RELEASED / "expected.json").read_text())
TEXT = "two seats from Leeds to Porto"
TEXTS = [TEXT, "", "to Porto", " \n", "two", "seats 🚆"]
AWKWARD = ["👩‍👩‍👧", "e\u0301\u0301", "שלום", "\u202eرحلة", "北京", "\x00", "\x1f", "\u200b", "two"]
AWKWARD += ["[SEP]", "<start>", "<unknown>", " ", "\n", "\u2028", ".", "x" * 50_000]
WORDS = st.lists(st.text(min_size=1, max_size=5) | st.sampled_from(AWKWARD), max_size=90)


@cache
def load(name):
    return spacy.load(RELEASED / name)


@pytest.fixture(scope="module", params=[name for name in EXPECTED if name != "pairs"])
def name(request):
    return request.param


def results(doc):
    if graph := doc._.intent_graph:
        edges = [[x["source"], x["target"], Score(x["score"])] for x in graph["transitions"]]
        return {"transitions": edges}
    return {"intent": doc._.intent, "spans": list(map(list, found(doc)))}


def everything(doc):
    spans = [(s.start, s.end, s._.slot_score, s._.slot_value) for s in doc.spans.get("slots", ())]
    return doc.text, spans, doc.cats, doc._.intent, doc._.slot_readings, doc._.intent_graph


def test_a_released_pipeline_keeps_its_predictions(name):
    assert results(load(name)(TEXT)) == EXPECTED[name]


def test_released_docs_and_pairs_keep_their_results():
    (doc,) = DocBin().from_disk(RELEASED / "docs.spacy").get_docs(spacy.blank("xx").vocab)
    assert results(doc) == EXPECTED["described"]
    assert list(map(list, found(doc))) == EXPECTED["transformer"]["spans"]
    assert doc.spans["slots"][0]._.slot_value == 2 and doc._.slot_readings[0]["intent"] == "fly"
    pairs = PairGenerator.from_disk(RELEASED / "pairs").generate("to", 2)
    assert [[pair.head, pair.tail] for pair in pairs] == EXPECTED["pairs"]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(words=WORDS, is_tokenized=st.booleans())
@example(words=AWKWARD, is_tokenized=True)
@example(words=AWKWARD * 6, is_tokenized=False)
def test_any_text_gives_sound_results(name, words, is_tokenized):
    nlp = load(name)
    doc = nlp(Doc(nlp.vocab, words) if is_tokenized else " ".join(words))
    scores, position = list(doc.cats.values()), 0
    for span in doc.spans.get("slots", ()):
        assert span.start >= position and span.text.strip()
        assert doc.text[span.start_char : span.end_char] == span.text
        scores.append(span._.slot_score)
        position = span.end
    for reading in doc._.slot_readings or ():
        assert reading["spans"] == [list(span[:3]) for span in found(doc)]
        scores.append(reading["probability"])
    for kind, entries in (doc._.intent_graph or {}).items():
        scores += [entry["score"] for entry in entries]
        for concept in entries if kind == "concepts" else ():
            assert len(concept["attention"]) == len(doc)
            assert sum(concept["attention"]) == pytest.approx(1, abs=1e-3)
    assert all(math.isfinite(score) and 0 <= score <= 1 for score in scores)


def test_one_bad_doc_costs_one_doc(name, monkeypatch):
    def fail_on_one(doc):
        if doc.text == TEXTS[2]:
            raise ValueError("a bad Doc")
        return read_words(doc)

    nlp, others = spacy.load(RELEASED / name), TEXTS[:2] + TEXTS[3:]
    expected = [results(nlp(text)) for text in others]
    for package in ("pipeline", "structured"):
        monkeypatch.setattr(f"spacy_ecrf.{package}.component.read_words", fail_on_one)
    with pytest.raises(ValueError, match="a bad Doc"):
        list(nlp.pipe(TEXTS))
    nlp.set_error_handler(ignore_error)
    docs = list(nlp.pipe(TEXTS))
    assert [doc.text for doc in docs] == others and list(map(results, docs)) == expected


def test_results_travel(name):
    nlp, vocab = load(name), spacy.blank("xx").vocab
    docs = list(nlp.pipe(TEXTS))
    stored = DocBin(docs=docs, store_user_data=True).to_bytes()
    for copies in (
        DocBin().from_bytes(stored).get_docs(vocab),
        (Doc(vocab).from_bytes(doc.to_bytes()) for doc in docs),
        pickle.loads(pickle.dumps(docs)),
        (doc.copy() for doc in docs),
        nlp.pipe(TEXTS, n_process=2),
        pickle.loads(pickle.dumps(nlp)).pipe(TEXTS),
    ):
        assert list(map(everything, copies)) == list(map(everything, docs))


@pytest.mark.parametrize("part", ["cfg", "model"])
@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_file_that_was_cut_short_is_named(name, part, kept, tmp_path):
    load(name).to_disk(tmp_path / "copy")
    (path,) = tmp_path.glob(f"copy/*/{part}")
    data = path.read_bytes()
    path.write_bytes(data[: int(kept * len(data))])
    with pytest.raises(ValueError, match="damaged or cut short.*Copy it again"):
        spacy.load(tmp_path / "copy")


@pytest.mark.parametrize("file", ["pairs.json", "pairs.safetensors", "encoder.safetensors"])
def test_a_pairs_file_that_was_cut_short_is_named(file, tmp_path):
    path = shutil.copytree(RELEASED / "pairs", tmp_path / "copy") / file
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(ValueError, match="damaged or cut short.*Copy it again"):
        PairGenerator.from_disk(path.parent).add_entities(["fly"])


@pytest.mark.parametrize("other", ["capsule", "recurrent", "described"])
def test_another_pipelines_weights_are_refused(name, other, tmp_path):
    (path,) = shutil.copytree(RELEASED / name, tmp_path / "copy").glob("*/model")
    shutil.copy(*(RELEASED / ("bilstm" if other == name else other)).glob("*/model"), path)
    with pytest.raises(ValueError, match="not of the architecture in its config"):
        spacy.load(tmp_path / "copy")
