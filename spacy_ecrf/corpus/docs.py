"""Turn utterances into gold Docs."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc, Span

from .. import SPANS_KEY, extensions  # noqa: F401 - registers the attributes under doc._
from ..limits import MAX_RUN_SYMBOLS
from .records import Dataset, Mention, Utterance


def check_text(nlp: Language, text: str, origin: str = "") -> None:
    """Refuse a text that is too long to tokenize."""
    subject = f"{origin}: the text" if origin else "the text"
    if len(text) > nlp.max_length:
        raise ValueError(f"{subject} is over the limit of {nlp.max_length:,} characters. Split it.")
    runs = text.split() if len(text) > MAX_RUN_SYMBOLS else ()
    n_symbols = (
        len(run) - sum(map(str.isalnum, run)) for run in runs if len(run) > MAX_RUN_SYMBOLS
    )
    if max(n_symbols, default=0) > MAX_RUN_SYMBOLS and isinstance(nlp.tokenizer, Tokenizer):
        raise ValueError(
            f"{subject} runs past the limit of {MAX_RUN_SYMBOLS:,} symbols without a space."
        )


def to_docs(dataset: Dataset, nlp: Language) -> list[Doc]:
    """A gold Doc for each utterance of a tidied dataset, with all of its mentions.

    A token that a mention cuts through is split, so that no score is flattered by gold spans
    that the pipeline's tokenizer cannot produce.
    """
    intents = dataset.intent_names()
    docs = []
    for utterance in dataset.utterances:
        doc = nlp.make_doc(utterance.text)
        if misaligned(doc, utterance.mentions):
            doc = _split_at(doc, utterance.mentions)
        docs.append(annotate(doc, utterance, intents))
    return docs


def misaligned(doc: Doc, mentions: Iterable[Mention]) -> list[Mention]:
    """The mentions that start or end inside a token."""
    return [mention for mention in mentions if doc.char_span(mention.start, mention.end) is None]


def annotate(doc: Doc, utterance: Utterance, intents: Sequence[str]) -> Doc:
    """Copy an utterance's labels to a Doc whose tokens fit its mentions."""
    spans: list[Span | None] = [doc.char_span(*mention) for mention in utterance.mentions]
    doc.spans[SPANS_KEY] = [span for span in spans if span is not None]
    if utterance.intents is not None:
        doc.cats = dict.fromkeys(intents, 0.0) | dict.fromkeys(utterance.intents, 1.0)
    if utterance.requested:
        doc._.requested_slots = list(utterance.requested)
    if utterance.annotated is not None:
        doc._.annotated_slots = list(utterance.annotated)
    return doc


def _split_at(doc: Doc, mentions: Iterable[Mention]) -> Doc:
    cuts = sorted({offset for start, end, _ in mentions for offset in (start, end)})
    text, words, spaces = doc.text, [], []
    for token in doc:
        token_end = token.idx + len(token)
        inside = [cut for cut in cuts if token.idx < cut < token_end]
        for start, end in pairwise([token.idx, *inside, token_end]):
            words.append(text[start:end])
            spaces.append(end == token_end and bool(token.whitespace_))
    return Doc(doc.vocab, words=words, spaces=spaces)
