"""Exact-match scores. Every wrong prediction counts, which `Scorer.score_spans` does not ensure."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

from spacy.scorer import PRFScore
from spacy.tokens import Doc
from spacy.training import Example

from .. import SPANS_KEY
from .lessons import doc_input

Labelled = tuple[int, int, str]


def labelled_spans(doc: Doc, key: str) -> set[Labelled]:
    """(start, end, label) in characters, without whitespace at a span's edges."""
    found = set()
    for span in doc.spans.get(key, ()):
        text = span.text
        start = span.start_char + len(text) - len(text.lstrip())
        found.add((start, start + len(text.strip()), span.label_))
    return found


def span_scores(doc: Doc, key: str) -> dict[Labelled, float]:
    """A span that a later component added has none."""
    scored = ((span, span._.slot_score) for span in doc.spans.get(key, ()))
    return {(s.start_char, s.end_char, s.label_): x for s, x in scored if x is not None}


def judged_spans(example: Example, key: str) -> tuple[set[Labelled], set[Labelled]]:
    """The predicted and the gold spans, of the slots that the Doc was labelled for."""
    predicted, gold = (labelled_spans(doc, key) for doc in (example.predicted, example.reference))
    annotated = example.reference._.annotated_slots
    if annotated is not None:
        predicted = {span for span in predicted if span[2] in annotated or span in gold}
    return predicted, gold


def judged_intents(
    example: Example, names: Collection[str], exclusive: bool
) -> tuple[set[str], set[str]] | None:
    """The predicted and the gold intents, or None if the gold Doc does not say."""
    predicted, gold = example.predicted, example.reference
    if doc_input(example, "slot_schema") is not None:
        names = predicted.cats.keys()
    if not any(name in gold.cats for name in names):
        return None
    above_half = [{n for n in names if doc.cats.get(n, 0) >= 0.5} for doc in (predicted, gold)]
    return {predicted._.intent} - {None} if exclusive else above_half[0], above_half[1]


def score_examples(
    examples: Iterable[Example],
    *,
    spans_key: str = SPANS_KEY,
    intents: Collection[str] = (),
    exclusive_intents: bool = True,
    **_: Any,
) -> dict[str, Any]:
    overall = PRFScore()
    per_slot: dict[str, PRFScore] = defaultdict(PRFScore)
    right_intents, right_sentences = [], []
    soft_right = soft_total = 0.0
    for example in examples:
        predicted, gold = judged_spans(example, spans_key)
        scores = span_scores(example.predicted, spans_key)
        soft_right += 2 * sum(scores.get(span, 1.0) for span in predicted & gold)
        soft_total += sum(scores.get(span, 1.0) for span in predicted) + len(gold)
        overall.score_set(predicted, gold)
        for slot in {label for _, _, label in predicted | gold}:
            per_slot[slot].score_set(
                *({s for s in side if s[2] == slot} for side in (predicted, gold))
            )
        pair = judged_intents(example, intents, exclusive_intents)
        if pair is not None:
            right_intents.append(pair[0] == pair[1])
            soft_right, soft_total = soft_right + 2 * right_intents[-1], soft_total + 2
        right_sentences.append(predicted == gold and (pair is None or pair[0] == pair[1]))
    return {
        **{f"slots_{name}": figure for name, figure in overall.to_dict().items()},
        # Each span counts by its score, and each intent as one more span. On a small dev set this
        # is far steadier than F1, and a few spans cannot outvote many intents.
        "soft_f": soft_right / soft_total if soft_total else 0.0,
        "slots_per_type": {slot: per_slot[slot].to_dict() for slot in sorted(per_slot)},
        "intent_acc": _mean(right_intents),
        "sentence_acc": _mean(right_sentences),
    }


def _mean(flags: list[bool]) -> float | None:
    return sum(flags) / len(flags) if flags else None
