"""Turn labelled pieces of text into an utterance."""

from collections.abc import Iterable

from .records import Mention, Utterance


def chunked_utterance(chunks: Iterable[tuple[str, str | None]], origin: str) -> Utterance:
    """Concatenate (text, label) pairs. A label of None marks plain text."""
    pieces, mentions, end = [], [], 0
    for text, label in chunks:
        pieces.append(text)
        start, end = end, end + len(text)
        if label is not None:
            mentions.append(Mention(start, end, label))
    return Utterance("".join(pieces), mentions, origin=origin)
