"""Cut a long text into windows that an encoder reads well."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from .matching import Text

MAX_WINDOW_WORDS = 60
# A text of up to this many words is one utterance, and is read whole.
WHOLE_TEXT_WORDS = 40
WHOLE_SENTENCE_WORDS = 28
# In a longer sentence, windows label this many words, and see the margin on each side. Wider ones
# read run-on text, such as a transcript, less well.
CORE_WORDS = 12
MARGIN_WORDS = 4
_SENTENCE_ENDS = frozenset([".", "!", "?", "...", "…", "。", "！", "？", "؟", "।"])


class Window(NamedTuple):
    """Words `start` to `end` are read, and `core_start` to `core_end` labelled.

    The cores of a text's windows follow each other with no gap and no overlap.
    """

    start: int
    end: int
    core_start: int
    core_end: int


def windows(text: Text, sentence_starts: Collection[int] = ()) -> Iterator[Window]:
    if len(text.words) <= WHOLE_TEXT_WORDS:
        yield Window(0, len(text.words), 0, len(text.words))
        return
    for start, end in _sentences(text, sentence_starts):
        n_parts = 1 if end - start <= WHOLE_SENTENCE_WORDS else -((start - end) // CORE_WORDS)
        cuts = [start + (end - start) * part // n_parts for part in range(n_parts + 1)]
        for first, last in zip(cuts, cuts[1:]):
            yield Window(
                max(start, first - MARGIN_WORDS), min(end, last + MARGIN_WORDS), first, last
            )


def _sentences(text: Text, known_starts: Collection[int]) -> Iterator[tuple[int, int]]:
    start = 0
    for end, (word, gap) in enumerate(zip(text.words[:-1], text.gaps), 1):
        if (
            word in _SENTENCE_ENDS
            and (gap or not word.isascii())
            or "\n" in gap
            or end in known_starts
        ):
            yield start, end
            start = end
    yield start, len(text.words)
