import pytest
import spacy
from spacy.tokens import DocBin

from spacy_ecrf.corpus.docbins import read_docbin, write_docbin
from spacy_ecrf.corpus.docs import to_docs
from spacy_ecrf.corpus.records import Dataset, Mention, Utterance


@pytest.fixture(scope="module")
def nlp():
    return spacy.blank("en")


@pytest.fixture
def docs(nlp):
    utterances = [
        Utterance("two tandems now", [Mention(4, 10, "bike")], ["rent"], ["bike"]),
        Utterance("hello", annotated=["city"]),
        Utterance("what a day", intents=[]),
    ]
    return to_docs(Dataset(utterances, intents=[{"name": "bye"}]), nlp)


def contents(docs):
    return [
        (doc.text, doc.cats, [(span.text, span.label_) for span in doc.spans["slots"]])
        + (list(doc._.requested_slots or ()), list(doc._.annotated_slots or ()))
        for doc in docs
    ]


def test_gold_docs_keep_even_spans_that_cut_a_token(docs):
    assert contents(docs) == [
        ("two tandems now", {"bye": 0.0, "rent": 1.0}, [("tandem", "bike")], ["bike"], []),
        ("hello", {}, [], [], ["city"]),
        ("what a day", {"bye": 0.0, "rent": 0.0}, [], [], []),
    ]


def test_spacy_reads_our_docbins_and_we_read_its(docs, nlp, tmp_path):
    ours, theirs = tmp_path / "ours.spacy", tmp_path / "theirs.spacy"
    write_docbin(docs, ours)
    DocBin(docs=docs, store_user_data=True).to_disk(theirs)
    assert contents(DocBin().from_disk(ours).get_docs(spacy.blank("en").vocab)) == contents(docs)
    assert contents(read_docbin(theirs).get_docs(nlp.vocab)) == contents(docs)


def test_a_truncated_docbin_is_named(docs, tmp_path):
    path = tmp_path / "cut.spacy"
    write_docbin(docs, path)
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(ValueError, match="cut.spacy: not a DocBin"):
        read_docbin(path)
