"""Turn labelled pieces of text into an utterance."""

from collections.abc import Iterable

from spacy_ecrf.corpus.records import Mention, Utterance


def chunked_utterance(chunks: Iterable[tuple[str, str | None]], origin: str) -> Utterance:
    """Concatenate (text, label) pairs. A label of None marks plain text."""
    utterance = Utterance("", origin=origin)
    for text, label in chunks:
        start = len(utterance.text)
        utterance.text += text
        if label is not None:
            utterance.mentions.append(Mention(start, len(utterance.text), label))
    return utterance
