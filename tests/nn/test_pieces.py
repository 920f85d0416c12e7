import pytest
from tokenizers import (
    BertWordPieceTokenizer,
    ByteLevelBPETokenizer,
    SentencePieceUnigramTokenizer,
)

from spacy_ecrf.nn.batch import split_pieces
from spacy_ecrf.nn.pieces import MAX_WORD_PIECES, Splitter
from spacy_ecrf.schema import Slot

WORDS = [
    "Fly",
    "[SEP]",
    "\u200b",
    "\x00",
    "\ud83d",
    "🙂",
    "a" * 50_000,
    "New York",
    "z9" * 30,
    "東京",
]


@pytest.mark.parametrize(
    "kind", [BertWordPieceTokenizer, ByteLevelBPETokenizer, SentencePieceUnigramTokenizer]
)
def test_every_word_gets_its_own_pieces(kind):
    tokenizer = kind()
    options = {"unk_token": "<unk>"} if kind is SentencePieceUnigramTokenizer else {}
    tokenizer.train_from_iterator(
        ["fly to new york _ [ ] sep z9 a"], show_progress=False, **options
    )
    splitter = Splitter(tokenizer.to_str())
    split = splitter.split(WORDS)
    assert all(1 <= len(pieces) <= MAX_WORD_PIECES for pieces in split)
    assert tokenizer.token_to_id("[SEP]") not in split[1]
    pieces = split_pieces([WORDS], [], splitter)
    assert [tuple(pieces.ids[pieces.word == i].tolist()) for i in range(len(WORDS))] == split
    assert splitter.split(["FLY"]) == split[:1]


def test_whole_words_share_one_unknown_piece():
    splitter = Splitter.of_whole_words(["Fly", "to"])
    fly, to, oslo, porto = splitter.split(["fly", "TO", "Oslo", "Porto"])
    assert oslo == porto == (0,) and len({fly, to, oslo}) == 3


def test_a_name_is_not_part_of_a_description():
    splitter = Splitter.of_whole_words(["city", "origin", "x"])
    assert splitter.label(Slot("origin", "city")) == splitter.label(Slot("x", "city"))
