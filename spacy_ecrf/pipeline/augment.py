"""Swap slot values between training texts, so that each value is seen in many places."""

import random
from collections import defaultdict
from collections.abc import Iterator

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import filter_spans

from .. import SPANS_KEY
from .component import ElasticCRF
from .corpus import copy_inputs, make_example
from .lessons import IS_COPY, doc_input


class ValueSwapper:
    """Yields each example, and with probability `level` a copy with other values as well.

    The values are those met so far, so they are all known from the second epoch on. They are kept
    apart by intent, since one slot can mean different things under different intents.
    """

    def __init__(self, level: float, rng: random.Random | None = None) -> None:
        self.level = level
        # `spacy train` seeds the module's own generator.
        self._rng = rng or random
        self._values: dict[tuple, list[tuple[str, ...]]] = defaultdict(list)
        self._seen: set[tuple] = set()

    def __call__(self, nlp: Language, example: Example) -> Iterator[Example]:
        yield example
        gold = example.reference
        key = next(
            (pipe.key for _, pipe in nlp.components if isinstance(pipe, ElasticCRF)), SPANS_KEY
        )
        spans = filter_spans([span for span in gold.spans.get(key, ()) if len(span)])
        intents = sorted(name for name, score in gold.cats.items() if score >= 0.5)
        context = repr((intents, doc_input(example, "slot_schema")))
        for span in spans:
            pool, value = (context, span.label_), tuple(token.text_with_ws for token in span)
            if (pool, span.text) not in self._seen:
                self._seen.add((pool, span.text))
                self._values[pool].append(value)
        # Annotations for other components would not survive the swap, and would read as absent.
        has_others = gold.has_annotation("ENT_IOB") or len(gold.spans) > 1
        if spans and not has_others and self._rng.random() < self.level:
            yield make_example(nlp, self._swap(gold, key, spans, context))

    def _swap(self, gold: Doc, key: str, spans: list[Span], context: str) -> Doc:
        tokens: list[str] = []
        placed, done = [], 0
        for span in spans:
            tokens += [token.text_with_ws for token in gold[done : span.start]]
            *value, last = self._rng.choice(self._values[context, span.label_])
            placed.append((len(tokens), len(tokens) + len(value) + 1, span.label_))
            tokens += [*value, (last.removesuffix(" ") or last) + span[-1].whitespace_]
            done = span.end
        tokens += [token.text_with_ws for token in gold[done:]]
        words = [token.removesuffix(" ") or token for token in tokens]
        doc = Doc(gold.vocab, words, [word != token for word, token in zip(words, tokens)])
        doc.spans[key] = [Span(doc, *span) for span in placed]
        doc.cats = dict(gold.cats)
        doc.user_data[IS_COPY] = True
        copy_inputs(gold, doc)
        return doc
