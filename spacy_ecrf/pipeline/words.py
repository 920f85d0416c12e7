"""A Doc as the model sees it: without whitespace tokens, which can lie inside a span only."""

from collections.abc import Collection
from typing import NamedTuple

from spacy.tokens import Doc

from ..matching import Text
from ..windows import WHOLE_TEXT_WORDS


class Words(NamedTuple):
    text: Text
    # Each word's index in the Doc, and its first character's.
    tokens: list[int]
    starts: list[int]
    sentence_starts: Collection[int]

    def characters(self, start: int, end: int) -> tuple[int, int]:
        return self.starts[start], self.starts[end - 1] + len(self.text.words[end - 1])


def read_words(doc: Doc) -> Words:
    words: list[str] = []
    gaps: list[str] = []
    tokens, starts = [], []
    for token in doc:
        word = token.text
        if not word.isspace():
            words.append(word)
            gaps.append(token.whitespace_)
            tokens.append(token.i)
            starts.append(token.idx)
        elif gaps:
            gaps[-1] += word + token.whitespace_
    sentence_starts: Collection[int] = ()
    if len(words) > WHOLE_TEXT_WORDS and doc.has_annotation("SENT_START"):
        sentence_starts = {word for word, token in enumerate(tokens) if doc[token].is_sent_start}
    return Words(Text(words, gaps), tokens, starts, sentence_starts)
