"""Run a pipeline on gold data, and keep what it got right and wrong in each text."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import SpanGroup
from spacy.training import Example
from spacy.util import minibatch

from ..corpus.progress import progress
from ..pipeline.component import ElasticCRF
from ..pipeline.corpus import DocBinCorpus, read_docs
from ..pipeline.scorer import (
    Labelled,
    judged_intents,
    judged_spans,
    labelled_spans,
    score_examples,
    span_scores,
)
from ..schema import SchemaError, normalize

# A slot's name, and a normalised text that fills it.
Value = tuple[str, str]


class Outcome(NamedTuple):
    text: str
    gold: set[Labelled]
    predicted: set[Labelled]
    # The score of each span of the best reading, below the threshold too.
    scores: dict[Labelled, float]
    # Predicted and gold, or None if the gold Doc does not say.
    intents: tuple[set[str], set[str]] | None

    @property
    def has_wrong_intent(self) -> bool:
        return self.intents is not None and self.intents[0] != self.intents[1]

    @property
    def is_right(self) -> bool:
        return self.predicted == self.gold and not self.has_wrong_intent


def judge(nlp: Language, component: ElasticCRF, path: Path) -> tuple[dict[str, Any], list[Outcome]]:
    """The scorer's figures, and each text's outcome. Docs are let go as soon as they are scored."""
    key, threshold = component.key, component.cfg["threshold"]
    intents = [intent.name for intent in component.schema.intents]
    outcomes = []

    def thresholded() -> Iterator[Example]:
        for example in _predict(nlp, component, path):
            doc = example.predicted
            found, gold = judged_spans(example, key)
            # A span that a later component added has no score, and no threshold drops it.
            scores = span_scores(doc, key)
            scores = {span: scores.get(span, 1.0) for span in found}
            group = doc.spans[key]
            kept = [s for s in group if s._.slot_score is None or s._.slot_score >= threshold]
            doc.spans[key] = SpanGroup(doc, name=key, attrs=group.attrs, spans=kept)
            predicted, _ = judged_spans(example, key)
            pair = judged_intents(example, intents, component.cfg["exclusive_intents"])
            outcomes.append(Outcome(doc.text, gold, predicted, scores, pair))
            yield example

    settings = {**component.cfg, "intents": intents}
    component.cfg["threshold"] = 0.0
    try:
        return score_examples(thresholded(), **settings), outcomes
    finally:
        component.cfg["threshold"] = threshold


def value_of(text: str, span: Labelled) -> Value:
    start, end, label = span
    return label, normalize(text[start:end])


def read_values(path: Path, nlp: Language, key: str) -> set[Value]:
    values: set[Value] = set()
    for doc in read_docs(path, nlp.vocab):
        text = doc.text
        values.update(value_of(text, span) for span in labelled_spans(doc, key))
    if not values:
        raise ValueError(f"{path}: no Doc has a span in doc.spans['{key}'], so no value is seen.")
    return values


def _predict(nlp: Language, component: ElasticCRF, path: Path) -> Iterator[Example]:
    n_docs, has_key, has_cats, has_other_spans = 0, False, False, False
    examples = progress(DocBinCorpus(path, 0, None)(nlp), f"Evaluating {path.name}")
    for batch in minibatch(examples, nlp.batch_size):
        try:
            docs = list(nlp.pipe(example.predicted for example in batch))
        except SchemaError as error:
            has_schema = component.schema.slots or component.schema.intents
            remedy = "" if has_schema else " Pass --schema FILE or --pipeline DIR."
            raise ValueError(f"{path}: {error}{remedy}") from None
        for example, doc in zip(batch, docs):
            example.predicted, gold = doc, example.reference
            n_docs += 1
            has_key |= component.key in gold.spans
            has_cats |= bool(gold.cats)
            has_other_spans |= bool(gold.ents) or any(gold.spans.values())
            yield example
    if not n_docs:
        raise ValueError(f"{path}: there are no texts to evaluate.")
    # Data for intents alone needs no spans key.
    if not has_key and (has_other_spans or not has_cats):
        raise ValueError(
            f"{path}: no Doc has doc.spans['{component.key}']. "
            "Run `python -m spacy_ecrf check` on it to see where its spans are."
        )
