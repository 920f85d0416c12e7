import pickle

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from spacy_ecrf.tokenizer import blank_pipeline, create_split_tokenizer

NLP = blank_pipeline("en")


@pytest.mark.parametrize(
    "spaced",
    ["17 pm", "2 - bed", "7:30 pm - 9", "4 / 5", "B 52", "@ ana", "mon , 3", "€ 5 / day", "3 . Jan"]
    + [
        "東 京",
        "1,200.50",
        "O'Brien",
        "U.S .",
        "B .",
        "b .",
        "Mar .",
        "Lund . i",
        "ana2@example.org",
        "हिन्दी",
        "Malmö",
    ],
)
def test_splits(spaced):
    assert [token.text for token in NLP(spaced.replace(" ", ""))] == spaced.split()


@given(st.text(alphabet="ab1 -/.,:'$\né東"))
def test_the_text_is_unchanged(text):
    assert NLP(text).text == text


def test_it_is_saved_like_spacys_tokenizer():
    loaded = spacy.blank("en").tokenizer.from_bytes(NLP.tokenizer.to_bytes())
    for tokenizer in (loaded, pickle.loads(pickle.dumps(NLP.tokenizer))):
        assert [token.text for token in tokenizer("B52 Mar.")] == ["B", "52", "Mar", "."]


def test_a_language_keeps_its_own_rules_or_segmenter():
    french, chinese = spacy.blank("fr"), spacy.blank("zh")
    assert [token.text for token in create_split_tokenizer()(french)("l'eau")] == ["l'", "eau"]
    assert type(create_split_tokenizer()(chinese)) is type(chinese.tokenizer)


def test_an_unknown_language():
    with pytest.raises(ValueError, match="Cannot tokenize the language 'elvish'"):
        blank_pipeline("elvish")
